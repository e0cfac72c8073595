#include "frontend/interop/native-forms.h"

#include "base/unicode.h"
#include "frontend/import/stack.h"
#include "frontend/load/definitions.h"
#include "frontend/load/methods.h"
#include "frontend/load/type-layout.h"
#include "frontend/load/type-names.h"

// ECMA-335 II.23.4, and System.Runtime.InteropServices.UnmanagedType.
enum {
    NATIVE_DEFAULT = 0x00,
    NATIVE_BOOL = 0x02,
    NATIVE_I1,
    NATIVE_U1,
    NATIVE_I2,
    NATIVE_U2,
    NATIVE_CURRENCY = 0x0f,
    NATIVE_BSTR = 0x13,
    NATIVE_LPSTR,
    NATIVE_LPWSTR,
    NATIVE_LPTSTR,
    NATIVE_BY_VALUE_TEXT,
    NATIVE_BY_VALUE_ARRAY = 0x1e,
    NATIVE_ANSI_BSTR = 0x23,
    NATIVE_TBSTR,
    NATIVE_ARRAY = 0x2a,
    NATIVE_POINTER_TO_STRUCT,
    NATIVE_CUSTOM,
    NATIVE_UTF8 = 0x30,
    NATIVE_UNSPECIFIED = 0x50,
};

enum { FIELD_MARSHAL_PARENT, FIELD_MARSHAL_TYPE };
enum { TYPE_ATTRIBUTE_UNICODE = 0x10000, LARGEST_FORM = 1 << 27, DEEPEST_FORM = 64, POINTER_SIZE = 8 };

Cursor marshal_as_of(const Metadata *metadata, Token row) {
    Token found = row ? metadata_find_one(metadata, TABLE_FIELD_MARSHAL, FIELD_MARSHAL_PARENT, row) : 0;
    return found ? metadata_blob(metadata, found, FIELD_MARSHAL_TYPE) : (Cursor){0};
}

static Form *new_form(Frontend *frontend, FormKind kind, Type *type, Storage storage) {
    Form *form = NEW(frontend->arena, Form);
    uint32_t size = storage_size(storage);
    *form = (Form){kind, type, storage, size, size ? size : 1, .count_parameter = -1};
    return form;
}

static Form *pointer_form(Frontend *frontend, FormKind kind, Type *type, Form *element) {
    if (element && element->kind == FORM_FAULTY) return element;
    Form *form = new_form(frontend, kind, type, STORAGE_I8);
    form->element = element;
    if (element) form->fault = element->fault;
    return form;
}

static Form *pinned_form(Frontend *frontend, Type *type, uint32_t data_offset) {
    Form *form = pointer_form(frontend, FORM_PINNED, type, NULL);
    form->count = data_offset;
    return form;
}

static Form *faulty_form(Frontend *frontend, Type *type, const char *reason) {
    Form *form = new_form(frontend, FORM_FAULTY, type, STORAGE_U1);
    form->fault = arena_format(frontend->arena, "%s %s", type_name(frontend->arena, type), reason);
    return form;
}

static Form *inline_form(Frontend *frontend, FormKind kind, Type *type, Form *element, uint32_t count) {
    if (element->kind == FORM_FAULTY) return element;
    if (!count || (uint64_t)element->size * count > LARGEST_FORM) return faulty_form(frontend, type, "has a bad size");
    Form *form = pointer_form(frontend, kind, type, element);
    form->storage = STORAGE_STRUCT;
    form->count = count;
    form->size = element->size * count;
    form->alignment = element->alignment;
    return form;
}

static bool derives_from(Type *type, const char *name) {
    for (; type; type = type->base) {
        if (type_is_known(type, "System.Runtime.InteropServices", name)) return true;
        type_load_hierarchy(type);
    }
    return false;
}

static bool has_layout(const Type *type) {
    return type_definition(type) && (type->attributes & (TYPE_ATTRIBUTE_SEQUENTIAL | TYPE_ATTRIBUTE_EXPLICIT));
}

static Form *form_at_depth(Frontend *frontend, Type *type, FormRules rules, uint32_t depth);

// Appends the fields that the type itself declares.
static void add_fields(Frontend *frontend, Form *whole, Type *type, bool is_raw, uint32_t depth) {
    const Metadata *metadata = &type_definition(type)->assembly->metadata;
    Token layout = metadata_find_one(metadata, TABLE_CLASS_LAYOUT, CLASS_LAYOUT_PARENT, type_definition(type)->token);
    uint32_t packing = layout ? metadata_cell(metadata, layout, CLASS_LAYOUT_PACKING) : 0;
    uint64_t declared_size = layout ? metadata_cell(metadata, layout, CLASS_LAYOUT_SIZE) : 0;
    uint64_t start = whole->size, end = start;
    Form **link = &whole->element;
    while (*link) link = &(*link)->next;
    FOR_EACH (field, &type->fields) {
        if (whole->is_endless) return; // Each further field would double the work.
        Token token = field_source(field)->token;
        FormRules rules = {ROLE_FIELD, type->attributes & TYPE_ATTRIBUTE_UNICODE, is_raw,
                           marshal_as_of(metadata, token), type_definition(type)->assembly};
        Form *form = *link = form_at_depth(frontend, field->type, rules, depth + 1);
        link = &form->next;
        uint32_t alignment = packing && packing < form->alignment ? packing : form->alignment;
        Token place = metadata_find_one(metadata, TABLE_FIELD_LAYOUT, FIELD_LAYOUT_FIELD, token);
        uint64_t offset =
            place ? start + metadata_cell(metadata, place, FIELD_LAYOUT_OFFSET) : align_up(end, alignment);
        form->field = field;
        form->managed_offset = field->offset - (type->kind == TYPE_VALUE ? 0 : OBJECT_DATA_OFFSET);
        form->native_offset = (uint32_t)offset;
        if (offset + form->size > end) end = offset + form->size;
        if (alignment > whole->alignment) whole->alignment = alignment;
        if (!whole->fault) whole->fault = form->fault;
        whole->is_endless = form->is_endless;
    }
    if (!declared_size) end = align_up(end, whole->alignment);
    if (start + declared_size > end) end = start + declared_size;
    whole->size = end > LARGEST_FORM ? LARGEST_FORM + 1 : (uint32_t)end;
}

static void add_inherited_fields(Frontend *frontend, Form *whole, Type *type, bool is_raw, uint32_t depth) {
    if (type->kind == TYPE_CLASS && has_layout(type->base))
        add_inherited_fields(frontend, whole, type->base, is_raw, depth);
    add_fields(frontend, whole, type, is_raw, depth);
}

static bool needs_conversion(const Form *fields) {
    for (const Form *field = fields->element; field; field = field->next)
        if (field->kind != FORM_PLAIN ||
            (fields->type->kind != TYPE_VALUE && field->managed_offset != field->native_offset))
            return true;
    return false;
}

static Form *fields_form(Frontend *frontend, Type *type, bool is_raw, uint32_t depth) {
    type_lay_out(type);
    if (type_source(type)->problem) return faulty_form(frontend, type, "cannot be loaded");
    if (!has_layout(type)) return faulty_form(frontend, type, "has no fixed layout");
    Form *form = new_form(frontend, FORM_FIELDS, type, STORAGE_STRUCT);
    if (depth <= DEEPEST_FORM) add_inherited_fields(frontend, form, type, is_raw, depth);
    if (depth > DEEPEST_FORM || form->is_endless) {
        form = faulty_form(frontend, type, "holds itself");
        form->is_endless = true;
        return form;
    }
    if (form->size > LARGEST_FORM) return faulty_form(frontend, type, "is too large");
    if (!form->size) form->size = 1;
    if (type->kind == TYPE_VALUE && !needs_conversion(form)) {
        form->kind = FORM_PLAIN;
        form->size = type->size;
        form->alignment = type->alignment;
    } else if (type->arguments.count && (!depth || type->kind != TYPE_VALUE)) { // .NET allows it as a field.
        return faulty_form(frontend, type, "is generic and needs conversion");
    } else if (type->fields.count == 1 &&
               metadata_attribute(&type_definition(type)->assembly->metadata, type_definition(type)->token,
                                  "InlineArrayAttribute", NULL)) {
        return inline_form(frontend, FORM_REPEATED, type, form->element,
                           type->size / size_of_type(type->fields.items[0]->type));
    }
    return form;
}

static Form *text_form(Frontend *frontend, Type *type, FormRules rules, uint8_t native) {
    bool is_wide = native ? native == NATIVE_LPWSTR || native == NATIVE_LPTSTR : rules.is_unicode;
    if (native == NATIVE_BY_VALUE_TEXT && rules.role == ROLE_FIELD) {
        Form *character = new_form(frontend, FORM_PLAIN, type, rules.is_unicode ? STORAGE_U2 : STORAGE_U1);
        return inline_form(frontend, rules.is_unicode ? FORM_INLINE_UTF16 : FORM_INLINE_UTF8, type, character,
                           cursor_compressed(&rules.marshal_as));
    }
    bool is_string = type == frontend->program->string_type;
    if (is_string && (native == NATIVE_BSTR || native == NATIVE_TBSTR || native == NATIVE_ANSI_BSTR))
        return pointer_form(frontend, native == NATIVE_ANSI_BSTR ? FORM_COUNTED_UTF8 : FORM_COUNTED_TEXT, type, NULL);
    if (native && !is_wide && native != NATIVE_LPSTR && native != NATIVE_UTF8)
        return faulty_form(frontend, type, "has a MarshalAs that pencil does not support");
    if (!is_string) return pointer_form(frontend, is_wide ? FORM_UTF16_BUILDER : FORM_UTF8_BUILDER, type, NULL);
    if (is_wide && rules.role == ROLE_LENT) return pinned_form(frontend, type, STRING_DATA_OFFSET);
    return pointer_form(frontend, is_wide ? FORM_UTF16 : FORM_UTF8, type, NULL);
}

static Form *array_form(Frontend *frontend, Type *type, FormRules rules, uint8_t native, uint32_t depth) {
    Cursor *blob = &rules.marshal_as;
    bool is_inline = native == NATIVE_BY_VALUE_ARRAY;
    if (rules.role == ROLE_FIELD ? !is_inline : native && native != NATIVE_ARRAY)
        return faulty_form(frontend, type, "needs MarshalAs: ByValArray as a field, or LPArray elsewhere");
    uint32_t count = is_inline ? cursor_compressed(blob) : 0;
    FormRules element_rules = {ROLE_FIELD, rules.is_unicode, false, cursor_take(blob, cursor_left(blob) != 0),
                               rules.assembly};
    Form *element = form_at_depth(frontend, type->element, element_rules, depth + 1);
    if (element->kind == FORM_FIELDS && type->element->arguments.count)
        element = faulty_form(frontend, type->element, "is generic and needs conversion");
    type_lay_out(type);
    if (element->kind == FORM_PLAIN && !element->fault && rules.role == ROLE_LENT)
        return pinned_form(frontend, type, type->instance_size);
    if (type->kind != TYPE_VECTOR) return faulty_form(frontend, type, "has several dimensions and needs conversion");
    if (is_inline) return inline_form(frontend, FORM_INLINE_ARRAY, type, element, count);

    if (element->kind == FORM_FAULTY) return element;
    Form *form = pointer_form(frontend, FORM_ARRAY, type, element);
    form->count = 1;
    if (!cursor_left(blob)) return form;
    uint32_t parameter = cursor_compressed(blob);
    form->count = cursor_left(blob) ? cursor_compressed(blob) : 0;
    if (!cursor_left(blob) || cursor_compressed(blob) & 1) form->count_parameter = (int32_t)parameter;
    return form;
}

static Form *class_form(Frontend *frontend, Type *type, FormRules rules, uint32_t depth) {
    if (type->flags & TYPE_IS_DELEGATE)
        return type->arguments.count ? faulty_form(frontend, type, "is a generic delegate")
                                     : pointer_form(frontend, FORM_DELEGATE, type, NULL);
    if (type_is_known(type, "System", "Delegate") || type_is_known(type, "System", "MulticastDelegate"))
        return pointer_form(frontend, FORM_DELEGATE, type, NULL);
    if (derives_from(type, "SafeHandle"))
        return pointer_form(frontend, rules.role == ROLE_LENT ? FORM_BORROWED_HANDLE : FORM_SAFE_HANDLE, type, NULL);
    if (derives_from(type, "CriticalHandle")) return pointer_form(frontend, FORM_CRITICAL_HANDLE, type, NULL);
    Form *fields = fields_form(frontend, type, false, depth);
    if (rules.role == ROLE_FIELD) return inline_form(frontend, FORM_INLINE_OBJECT, type, fields, 1);
    if (fields->fault) return fields;
    if (rules.role == ROLE_LENT && !needs_conversion(fields)) return pinned_form(frontend, type, OBJECT_DATA_OFFSET);
    return pointer_form(frontend, FORM_OBJECT, type, fields);
}

static Form *value_form(Frontend *frontend, Type *type, FormRules rules, uint8_t native, uint32_t depth) {
    bool is_byte = native == NATIVE_I1 || native == NATIVE_U1;
    if (type->element_code == ELEMENT_BOOLEAN && !rules.is_raw) {
        if (native && native != NATIVE_BOOL && !is_byte) return faulty_form(frontend, type, "has a MarshalAs for COM");
        return new_form(frontend, FORM_BOOLEAN, type, is_byte ? STORAGE_U1 : STORAGE_I4);
    }
    if (type->element_code == ELEMENT_CHAR && !rules.is_raw && (native ? is_byte : !rules.is_unicode))
        return new_form(frontend, FORM_NARROW_CHAR, type, STORAGE_U1);
    if (type->storage != STORAGE_STRUCT) return new_form(frontend, FORM_PLAIN, type, type->storage);
    if (!rules.is_raw && type_is_known(type, "System", "DateTime"))
        return new_form(frontend, FORM_DATE, type, STORAGE_R8);
    if (native == NATIVE_CURRENCY && type_is_known(type, "System", "Decimal"))
        return new_form(frontend, FORM_CURRENCY, type, STORAGE_I8);
    if (rules.role == ROLE_LENT && type_is_known(type, "System.Runtime.InteropServices", "HandleRef"))
        return pointer_form(frontend, FORM_HANDLE_REF, type, NULL);
    Form *fields = fields_form(frontend, type, rules.is_raw, depth);
    bool is_indirect = native == NATIVE_POINTER_TO_STRUCT && rules.role != ROLE_FIELD;
    return is_indirect ? pointer_form(frontend, FORM_POINTER_TO_COPY, type, fields) : fields;
}

static const char *read_text(Frontend *frontend, Cursor *blob) {
    Cursor text = cursor_blob(blob);
    return arena_format(frontend->arena, "%.*s", (int)text.size, text.size ? (const char *)text.bytes : "");
}

static Form *custom_form(Frontend *frontend, Type *type, FormRules rules) {
    if (rules.role == ROLE_FIELD)
        return faulty_form(frontend, type, "has an ICustomMarshaler, which no field can have");
    if (type->storage != STORAGE_REF) return faulty_form(frontend, type, "has an ICustomMarshaler, but is no class");
    Form *form = pointer_form(frontend, FORM_CUSTOM, type, NULL);
    cursor_blob(&rules.marshal_as); // A GUID and the name of a native type, which are for COM.
    cursor_blob(&rules.marshal_as);
    form->assembly = rules.assembly;
    form->marshaler_name = read_text(frontend, &rules.marshal_as);
    form->cookie = read_text(frontend, &rules.marshal_as);
    form->marshaler = find_type_by_name(rules.assembly, form->marshaler_name);
    if (form->marshaler && (type_source(form->marshaler)->problem || (form->marshaler->flags & TYPE_IS_OPEN)))
        return faulty_form(frontend, form->marshaler, "cannot be loaded");
    return form;
}

static Form *form_at_depth(Frontend *frontend, Type *type, FormRules rules, uint32_t depth) {
    uint8_t native = cursor_left(&rules.marshal_as) && !rules.is_raw ? cursor_u8(&rules.marshal_as) : NATIVE_DEFAULT;
    if (native == NATIVE_UNSPECIFIED) native = NATIVE_DEFAULT;
    if (type_source(type)->problem) return faulty_form(frontend, type, "cannot be loaded");
    if (native == NATIVE_CUSTOM) return custom_form(frontend, type, rules);
    if (type->storage == STORAGE_BYREF) return faulty_form(frontend, type, "is a managed pointer");
    if (type->storage != STORAGE_REF) return value_form(frontend, type, rules, native, depth);
    if (rules.is_raw) return faulty_form(frontend, type, "is a reference, and its user has disabled marshalling");
    bool is_builder = rules.role != ROLE_FIELD && type_is_known(type, "System.Text", "StringBuilder");
    if (type == frontend->program->string_type || is_builder) return text_form(frontend, type, rules, native);
    if (type_is_array(type)) return array_form(frontend, type, rules, native, depth);
    return class_form(frontend, type, rules, depth);
}

Form *form_of(Frontend *frontend, Type *type, FormRules rules) { return form_at_depth(frontend, type, rules, 0); }

Form *form_of_contents(Frontend *frontend, Type *type) {
    // Marshal.SizeOf measures a generic struct that it is given as a value, just as it would a field.
    if (type->storage == STORAGE_STRUCT || type->storage == STORAGE_REF) return fields_form(frontend, type, false, 1);
    if (type->flags & TYPE_IS_ENUM) return faulty_form(frontend, type, "has no fixed layout");
    return form_of(frontend, type, (FormRules){.role = ROLE_FIELD});
}

typedef struct Converter {
    const char *name;
    bool is_generic, owns;
} Converter;

#define AS_CONVERTER(name, converter, is_generic, owns) {"Pencil." converter, is_generic, owns},
static const Converter converters[] = {FORM_KINDS(AS_CONVERTER)};

bool form_is_measurable(const Form *form) {
    for (const Form *field = form->element; field; field = field->next)
        if (field->kind == FORM_FAULTY) return false;
    return form->kind != FORM_FAULTY;
}

Type *converter_argument(const Form *form) {
    if (form->kind == FORM_CUSTOM) return form->marshaler ? form->marshaler : form->type->program->object_type;
    return converters[form->kind].is_generic ? form->type : NULL;
}

bool form_owns_resources(const Form *form) { return converters[form->kind].owns; }

// NativeForm in corlib-stubs/Interop/NativeForms.cs.
typedef struct Description {
    uint64_t to_native, to_managed, release, element, next, name;
    uint32_t size, managed_size, count, managed_offset, native_offset;
    uint16_t is_plain, is_measurable;
} Description;

static void name_description(Frontend *frontend, Data *description, const char *name) {
    PUSH(frontend->arena, &description->pointers,
         (DataPointer){.offset = offsetof(Description, name), .data = string_of(frontend, name)});
}

Data *describe_form(Frontend *frontend, const Form *form, bool names_fields) {
    static const char *const steps[] = {"ToNative", "ToManaged", "Release"};
    Arena *arena = frontend->arena;
    const char *name = arena_format(arena, "native form of %s", type_name(arena, form->type));
    Data *data = program_add_data(frontend->program, name, sizeof(Description), POINTER_SIZE);
    Description description = {.size = form->size,
                               .managed_size = size_of_type(form->type),
                               .count = form->count,
                               .managed_offset = form->managed_offset,
                               .native_offset = form->native_offset,
                               .is_plain = form->kind == FORM_PLAIN,
                               .is_measurable = form_is_measurable(form)};
    data->bytes = arena_copy(arena, &description, sizeof description);
    data->is_constant = true;
    const Converter *converter = &converters[form->kind];
    for (uint32_t i = 0; i < 2U + converter->owns; i++) {
        Method *step = known_method(frontend, converter->name, steps[i], 3, converter_argument(form));
        PUSH(arena, &data->pointers, (DataPointer){.offset = i * POINTER_SIZE, .method = step});
    }
    if (form->kind == FORM_CUSTOM) name_description(frontend, data, form->cookie);
    if (form->kind == FORM_FAULTY && form->field)
        name_description(frontend, data,
                         arena_format(arena, "Cannot marshal field '%s' of type '%s': %s.", form->field->name,
                                      type_name(arena, form->field->owner), form->fault));
    if (form->kind == FORM_PLAIN && !names_fields) return data;
    Data *previous = NULL;
    for (const Form *part = form->element; part; part = part->next) {
        Data *described = describe_form(frontend, part, false);
        uint32_t link = previous ? offsetof(Description, next) : offsetof(Description, element);
        PUSH(arena, &(previous ? previous : data)->pointers, (DataPointer){.offset = link, .data = described});
        if (names_fields && part->field && part->kind != FORM_FAULTY)
            name_description(frontend, described, part->field->name);
        previous = described;
    }
    return data;
}
