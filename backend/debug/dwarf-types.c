// An object is a pointer to a structure with all its fields, inherited ones too. An array or a string is a reference to
// an array whose length and elements the debugger finds by itself, so that it prints them with no help.
#include "abi/element-code.h"
#include "backend/debug/dwarf-writer.h"

enum { BOOLEAN = 0x02, FLOAT = 0x04, SIGNED = 0x05, UNSIGNED = 0x07, UNICODE = 0x10 };

static const uint8_t encodings[ELEMENT_CODE_COUNT] = {
    [ELEMENT_BOOLEAN] = BOOLEAN,   [ELEMENT_CHAR] = UNICODE,         [ELEMENT_I1] = SIGNED, [ELEMENT_U1] = UNSIGNED,
    [ELEMENT_I2] = SIGNED,         [ELEMENT_U2] = UNSIGNED,          [ELEMENT_I4] = SIGNED, [ELEMENT_U4] = UNSIGNED,
    [ELEMENT_I8] = SIGNED,         [ELEMENT_U8] = UNSIGNED,          [ELEMENT_R4] = FLOAT,  [ELEMENT_R8] = FLOAT,
    [ELEMENT_NATIVE_INT] = SIGNED, [ELEMENT_NATIVE_UINT] = UNSIGNED,
};

void add_type(Dwarf *dwarf, Type *type) {
    if (type->storage == STORAGE_VOID) return;
    uint32_t *entry = map_get(&dwarf->type_entries, type->id);
    if (!entry) {
        entry = NEW(dwarf->arena, uint32_t);
        map_put(dwarf->arena, &dwarf->type_entries, type->id, entry);
        PUSH(dwarf->arena, &dwarf->types, type);
    }
    add_reference(dwarf, AT_TYPE, entry);
}

static void add_entry_type(Dwarf *dwarf, uint32_t entry) {
    add_reference(dwarf, AT_TYPE, arena_copy(dwarf->arena, &entry, sizeof entry));
}

// gdb knows the encoding of a character by this name.
static uint32_t describe_number(Dwarf *dwarf, const char *name, uint32_t encoding, Storage storage) {
    uint32_t entry = begin_entry(dwarf, TAG_BASE, false);
    add_text(dwarf, AT_NAME, encoding == UNICODE ? "char16_t" : name);
    add_number(dwarf, AT_ENCODING, encoding);
    add_number(dwarf, AT_BYTE_SIZE, storage_size(storage));
    return entry;
}

static uint32_t describe_enum(Dwarf *dwarf, const Type *type) {
    uint32_t entry = begin_entry(dwarf, TAG_ENUMERATION, true);
    uint32_t unused_bits = 64 - 8 * storage_size(type->storage);
    add_text(dwarf, AT_NAME, type_name(dwarf->arena, type));
    add_number(dwarf, AT_BYTE_SIZE, storage_size(type->storage));
    add_type(dwarf, type->element);
    FOR_EACH (member, &type->enum_members) {
        begin_entry(dwarf, TAG_ENUMERATOR, false);
        add_text(dwarf, AT_NAME, member.name);
        add_attribute(dwarf, AT_VALUE, AS_SIGNED);
        bool is_signed = encodings[type->element_code] == SIGNED;
        put_signed(dwarf->info,
                   is_signed ? (int64_t)(member.value << unused_bits) >> unused_bits : (int64_t)member.value);
    }
    end_children(dwarf);
    return entry;
}

static void describe_fields(Dwarf *dwarf, const Type *type) {
    if (type->base && type->kind != TYPE_VALUE) describe_fields(dwarf, type->base);
    FOR_EACH (field, &type->fields) {
        begin_entry(dwarf, TAG_MEMBER, false);
        add_text(dwarf, AT_NAME, field_source_name(dwarf->arena, field));
        add_type(dwarf, field->type);
        add_number(dwarf, AT_MEMBER_LOCATION, field->offset);
    }
}

// A type without a layout has no objects.
static uint32_t describe_structure(Dwarf *dwarf, const Type *type) {
    uint32_t entry = begin_entry(dwarf, TAG_STRUCTURE, true);
    add_text(dwarf, AT_NAME, type_name(dwarf->arena, type));
    add_number(dwarf, AT_BYTE_SIZE, type->kind == TYPE_VALUE ? type->size : type->instance_size);
    if (type->has_layout) describe_fields(dwarf, type);
    end_children(dwarf);
    return entry;
}

// An array of several dimensions shows as a single row.
static uint32_t describe_elements(Dwarf *dwarf, const Type *type) {
    uint32_t character = type_is_array(type) ? 0 : describe_number(dwarf, "char", UNICODE, STORAGE_U2);
    uint32_t entry = begin_entry(dwarf, TAG_ARRAY, true);
    if (character)
        add_entry_type(dwarf, character);
    else
        add_type(dwarf, type->element);
    Buffer start = {.arena = dwarf->arena};
    buffer_append(&start, (const uint8_t[]){DO_OBJECT_ADDRESS, DO_ADD}, 2);
    buffer_append_uleb128(&start, character ? STRING_DATA_OFFSET
                                            : VECTOR_DATA_OFFSET + (type->kind == TYPE_ARRAY ? 8U * type->rank : 0));
    add_expression(dwarf, AT_DATA_LOCATION, start.bytes, start.size);
    begin_entry(dwarf, TAG_SUBRANGE, false);
    static const uint8_t length[] = {DO_OBJECT_ADDRESS, DO_ADD, LENGTH_OFFSET, DO_LOAD_SIZED, sizeof(int32_t)};
    add_expression(dwarf, AT_COUNT, length, sizeof length);
    end_children(dwarf);
    return entry;
}

static uint32_t begin_pointer(Dwarf *dwarf, Tag tag) {
    uint32_t entry = begin_entry(dwarf, tag, false);
    add_number(dwarf, AT_BYTE_SIZE, ADDRESS_SIZE);
    return entry;
}

static uint32_t describe_type(Dwarf *dwarf, const Type *type) {
    if (type->flags & TYPE_IS_ENUM) return describe_enum(dwarf, type);
    if (type->kind == TYPE_VALUE && type->element_code < ELEMENT_CODE_COUNT && encodings[type->element_code])
        return describe_number(dwarf, type_name(dwarf->arena, type), encodings[type->element_code], type->storage);
    if (type->kind == TYPE_VALUE) return describe_structure(dwarf, type);
    if (type->kind > TYPE_ARRAY) {
        uint32_t entry = begin_pointer(
            dwarf, type->kind == TYPE_BYREF && type->element->storage != STORAGE_REF ? TAG_REFERENCE : TAG_POINTER);
        if (type->kind == TYPE_POINTER || type->kind == TYPE_BYREF) add_type(dwarf, type->element);
        return entry;
    }
    bool has_elements = type_is_array(type) || type == type->program->string_type;
    uint32_t target = has_elements ? describe_elements(dwarf, type) : describe_structure(dwarf, type);
    uint32_t entry = begin_pointer(dwarf, has_elements ? TAG_REFERENCE : TAG_POINTER);
    add_entry_type(dwarf, target);
    return entry;
}

void describe_types(Dwarf *dwarf) {
    FOR_EACH (type, &dwarf->types) {
        uint32_t *entry = map_get(&dwarf->type_entries, type->id);
        *entry = describe_type(dwarf, type);
    }
}
