// What IR text that is written by hand may leave out: common types, layouts, and all that reachability would find.
#include <string.h>

#include "abi/element-code.h"
#include "ir/text/parser.h"

static const struct {
    const char *label, *name;
    ElementCode code;
    Storage storage;
} built_in_types[] = {
    {"object", "Object", ELEMENT_OBJECT, STORAGE_REF},
    {"string", "String", ELEMENT_STRING, STORAGE_REF},
    {"System.Array", "Array", ELEMENT_CLASS, STORAGE_REF},
    {"System.RuntimeType", "RuntimeType", ELEMENT_CLASS, STORAGE_REF},
    {"bool", "Boolean", ELEMENT_BOOLEAN, STORAGE_U1},
    {"char", "Char", ELEMENT_CHAR, STORAGE_U2},
    {"sbyte", "SByte", ELEMENT_I1, STORAGE_I1},
    {"byte", "Byte", ELEMENT_U1, STORAGE_U1},
    {"short", "Int16", ELEMENT_I2, STORAGE_I2},
    {"ushort", "UInt16", ELEMENT_U2, STORAGE_U2},
    {"int", "Int32", ELEMENT_I4, STORAGE_I4},
    {"uint", "UInt32", ELEMENT_U4, STORAGE_I4},
    {"long", "Int64", ELEMENT_I8, STORAGE_I8},
    {"ulong", "UInt64", ELEMENT_U8, STORAGE_I8},
    {"nint", "IntPtr", ELEMENT_NATIVE_INT, STORAGE_I8},
    {"nuint", "UIntPtr", ELEMENT_NATIVE_UINT, STORAGE_I8},
    {"float", "Single", ELEMENT_R4, STORAGE_R4},
    {"double", "Double", ELEMENT_R8, STORAGE_R8},
};

static void complete_type(Parser *parser, Type *type, uint32_t depth);

static Type *add_built_in_type(Parser *parser, const char *label) {
    for (size_t i = 0; i < COUNT_OF(built_in_types); i++) {
        if (strcmp(label, built_in_types[i].label) != 0) continue;
        Type *type = add_entity(parser, LABEL_TYPE, label);
        type->name = built_in_types[i].name;
        type->name_space = "System";
        type->element_code = built_in_types[i].code;
        type->storage = built_in_types[i].storage;
        type->kind = type->storage == STORAGE_REF ? TYPE_CLASS : TYPE_VALUE;
        return type;
    }
    return NULL;
}

static Type *add_derived_type(Parser *parser, const char *label) {
    int length = (int)strlen(label);
    bool is_byref = strncmp(label, "ref ", strlen("ref ")) == 0;
    bool is_vector = !is_byref && length > 2 && strcmp(label + length - 2, "[]") == 0;
    if (length > DEEPEST_TYPE || !(is_byref || is_vector || (length > 1 && label[length - 1] == '*'))) return NULL;
    const char *inner =
        is_byref ? label + strlen("ref ") : arena_format(&parser->scratch, "%.*s", length - 1 - is_vector, label);
    Type *element = find_entity(parser, LABEL_TYPE, inner);
    Type *type = add_entity(parser, LABEL_TYPE, label);
    type->kind = is_byref ? TYPE_BYREF : is_vector ? TYPE_VECTOR : TYPE_POINTER;
    type->rank = is_vector;
    type->element = element;
    return type;
}

Type *add_implied_type(Parser *parser, const char *label) {
    Type *type = add_built_in_type(parser, label);
    if (!type) type = add_derived_type(parser, label);
    if (type && parser->has_declarations) complete_type(parser, type, 0);
    return type;
}

void add_core_types(Parser *parser) {
    Program *program = parser->program;
    if (!program->object_type) program->object_type = find_entity(parser, LABEL_TYPE, "object");
    if (!program->string_type) program->string_type = find_entity(parser, LABEL_TYPE, "string");
    if (!program->array_class) program->array_class = find_entity(parser, LABEL_TYPE, "System.Array");
    if (!program->runtime_type) program->runtime_type = find_entity(parser, LABEL_TYPE, "System.RuntimeType");
    program->string_type->flags |= TYPE_IS_SEALED;
    program->runtime_type->flags |= TYPE_IS_SEALED;
    program->array_class->flags |= TYPE_IS_ABSTRACT;
}

static void complete_kind(Type *type) {
    static const struct {
        Storage storage;
        ElementCode code;
    } usual[] = {
        [TYPE_CLASS] = {STORAGE_REF, ELEMENT_CLASS},
        [TYPE_INTERFACE] = {STORAGE_REF, ELEMENT_CLASS},
        [TYPE_VALUE] = {STORAGE_STRUCT, ELEMENT_VALUE_TYPE},
        [TYPE_VECTOR] = {STORAGE_REF, ELEMENT_VECTOR},
        [TYPE_ARRAY] = {STORAGE_REF, ELEMENT_ARRAY},
        [TYPE_POINTER] = {STORAGE_I8, ELEMENT_POINTER},
        [TYPE_BYREF] = {STORAGE_BYREF, ELEMENT_BYREF},
        [TYPE_FUNCTION_POINTER] = {STORAGE_I8, ELEMENT_FUNCTION_POINTER},
        [TYPE_PARAMETER] = {STORAGE_REF, ELEMENT_TYPE_PARAMETER},
    };
    if (!type->storage) type->storage = usual[type->kind].storage;
    if (!type->element_code) type->element_code = usual[type->kind].code;
    if (!type->assembly) type->assembly = "Program";
    if (type->kind == TYPE_VALUE || type_is_array(type)) type->flags |= TYPE_IS_SEALED;
    if (type->kind == TYPE_INTERFACE) type->flags |= TYPE_IS_ABSTRACT;
    if (type->kind <= TYPE_ARRAY && !(type->flags & (TYPE_IS_ABSTRACT | TYPE_IS_OPEN)))
        type->use->is_constructed = true;
    if (type->storage != STORAGE_STRUCT) type->size = type->alignment = storage_size(type->storage);
}

static void inherit_interfaces(Arena *arena, Type *type, const Type *from) {
    FOR_EACH (inherited, &from->interfaces) {
        bool is_known = false;
        FOR_EACH (own, &type->interfaces) is_known |= own == inherited;
        if (!is_known) PUSH(arena, &type->interfaces, inherited);
    }
}

static void complete_hierarchy(Parser *parser, Type *type, uint32_t depth) {
    Program *program = parser->program;
    if (!type->base && type != program->object_type && type->kind != TYPE_INTERFACE && type->kind <= TYPE_ARRAY)
        type->base = type_is_array(type) ? program->array_class : program->object_type;
    FOR_EACH (interface, &type->interfaces) {
        complete_type(parser, interface, depth + 1);
        inherit_interfaces(&program->arena, type, interface);
    }
    if (type->base) {
        complete_type(parser, type->base, depth + 1);
        inherit_interfaces(&program->arena, type, type->base);
    }
    type->has_hierarchy = true;
}

static bool holds_references(const Type *type) {
    return type->storage == STORAGE_REF || (type->storage == STORAGE_STRUCT && type->reference_offsets.count);
}

static void add_part(Arena *arena, Type *type, Part part) {
    if (type->parts.count == MOST_PARTS) type->is_flat = false;
    if (type->is_flat) PUSH(arena, &type->parts, part);
}

static void add_field_contents(Arena *arena, Type *type, const Field *field) {
    Type *held = field->type;
    if (held->storage == STORAGE_REF) PUSH(arena, &type->reference_offsets, field->offset);
    if (held->storage != STORAGE_STRUCT) {
        add_part(arena, type, (Part){field->offset, held->storage, held, field->name});
        return;
    }
    FOR_EACH (offset, &held->reference_offsets) PUSH(arena, &type->reference_offsets, field->offset + offset);
    type->is_flat &= held->is_flat;
    FOR_EACH (part, &held->parts) {
        part.offset += field->offset;
        part.name = arena_format(arena, "%s.%s", field->name, part.name ? part.name : "value");
        add_part(arena, type, part);
    }
}

// Fields go in the order of the text, each at its own offset if it gives one.
static void place_fields(Parser *parser, Type *type, uint32_t depth) {
    uint32_t alignment = 1;
    FOR_EACH (field, &type->fields) {
        if (field->type->kind == TYPE_VALUE) complete_type(parser, field->type, depth + 1);
        if (scanner_failed(&parser->scanner)) return;
        complete_kind(field->type);
        if (!field->offset && !(type->has_overlap && type->kind == TYPE_VALUE))
            field->offset = (uint32_t)align_up(type->fields_end, field->type->alignment);
        if ((uint64_t)field->offset + field->type->size > LARGEST_SIZE)
            entity_error(parser, type, "the type is too large");
        if (field->offset + field->type->size > type->fields_end) type->fields_end = field->offset + field->type->size;
        if (field->type->alignment > alignment) alignment = field->type->alignment;
        add_field_contents(&parser->program->arena, type, field);
    }
    if (!type->alignment) type->alignment = alignment;
    if (!type->size) type->size = (uint32_t)align_up(type->fields_end ? type->fields_end : 1, type->alignment);
}

static void lay_out_fields(Parser *parser, Type *type, uint32_t depth) {
    Arena *arena = &parser->program->arena;
    bool is_value = type->kind == TYPE_VALUE;
    if (is_value) {
        bool is_just_bytes = type->storage == STORAGE_STRUCT && type->size && !type->fields.count;
        type->is_flat = !type->has_overlap && !is_just_bytes;
        if (type->storage != STORAGE_STRUCT && !type->fields.count)
            add_part(arena, type, (Part){0, type->storage, type, "value"});
    } else {
        type->fields_end = type->base ? type->base->fields_end : OBJECT_DATA_OFFSET;
        if (type->base)
            FOR_EACH (offset, &type->base->reference_offsets) PUSH(arena, &type->reference_offsets, offset);
    }
    place_fields(parser, type, depth);
    if (!type->is_flat) type->parts.count = 0;
    if (type->reference_offsets.count) type->flags |= TYPE_HAS_REFERENCES;
    uint32_t size = (uint32_t)align_up(is_value ? OBJECT_DATA_OFFSET + type->size : type->fields_end, 8);
    if (!type->instance_size) type->instance_size = size < SMALLEST_OBJECT_SIZE ? SMALLEST_OBJECT_SIZE : size;
}

static void complete_type(Parser *parser, Type *type, uint32_t depth) {
    if (type->has_layout && type->has_hierarchy) return;
    if (depth > DEEPEST_TYPE) entity_error(parser, type, "the type contains or implements itself");
    if (scanner_failed(&parser->scanner)) return;
    if (type->arguments.count) // The name loses its arguments, which type_name adds again.
        type->name = arena_format(&parser->program->arena, "%.*s", (int)strcspn(type->name, "<"), type->name);
    complete_kind(type);
    complete_hierarchy(parser, type, depth);
    if (!type->startup->initialization && !type->startup->constructor)
        type->startup->initialization = INITIALIZATION_DONE;
    if (type->has_layout || scanner_failed(&parser->scanner)) return;
    if (type == parser->program->string_type) type->instance_size = STRING_DATA_OFFSET + sizeof(uint16_t);
    if (type_is_array(type)) {
        complete_type(parser, type->element, depth + 1);
        type->instance_size = VECTOR_DATA_OFFSET + (type->kind == TYPE_ARRAY ? 2 * sizeof(int32_t) * type->rank : 0);
        if (holds_references(type->element)) type->flags |= TYPE_HAS_REFERENCES;
    } else if (type->kind == TYPE_CLASS || type->kind == TYPE_VALUE) {
        lay_out_fields(parser, type, depth);
    }
    type->has_layout = true;
}

static void add_initializer(Program *program, Type *type) {
    const char *name = arena_format(&program->arena, "%s.initializer", type->name);
    Data *data = program_add_data(program, name, sizeof(ClassInitializer), 8);
    data->bytes = arena_copy(&program->arena, &(ClassInitializer){.pending = 1}, sizeof(ClassInitializer));
    data->is_root = true;
    PUSH(&program->arena, &data->pointers,
         (DataPointer){.offset = offsetof(ClassInitializer, constructor), .method = type->startup->constructor});
    PUSH(&program->arena, &data->pointers, (DataPointer){.offset = offsetof(ClassInitializer, type), .type = type});
    type->startup->initializer = data;
}

static void complete_static_field(Parser *parser, Field *field) {
    if (!field->data) field->data = string_map_get(&parser->entities[LABEL_DATA], field->name);
    if (!field->data) field->data = add_entity(parser, LABEL_DATA, field->name);
    field->data->field = field;
    field->data->is_root |= holds_references(field->type) && !field->data->is_constant;
    if (!field->data->size) field->data->size = field->type->size;
}

static void complete_data(Arena *arena, Data *data) {
    data->is_reached = true;
    if (!data->alignment) data->alignment = 8;
    if (!data->size && data->type) data->size = data->type->instance_size;
    if (!data->size && data->pointers.count) data->size = LAST(&data->pointers).offset + sizeof(uint64_t);
    if (!data->type || (data->pointers.count && !data->pointers.items[0].offset)) return;
    PUSH(arena, &data->pointers, (DataPointer){0});
    memmove(data->pointers.items + 1, data->pointers.items, (data->pointers.count - 1) * sizeof(DataPointer));
    data->pointers.items[0] = (DataPointer){.type = data->type};
}

void complete_declarations(Parser *parser) {
    Program *program = parser->program;
    parser->has_declarations = true;
    FOR_EACH (type, &program->types) {
        complete_type(parser, type, 0);
        if (type->startup->constructor && !type->startup->initialization && program->is_complete)
            type->startup->initialization = INITIALIZATION_AT_RUN_TIME;
        if (type->startup->initialization == INITIALIZATION_AT_RUN_TIME && type->startup->constructor &&
            !type->startup->initializer)
            add_initializer(program, type);
    }
    FOR_EACH (field, &parser->fields)
        if (field->is_static && !field->is_thread_static) complete_static_field(parser, field);
    FOR_EACH (data, &program->data) complete_data(&program->arena, data);
}

static void complete_method(Program *program, Method *method, bool lists_it) {
    if (!method->owner) method->flags |= METHOD_IS_STATIC;
    if (!method->body && !method->native_symbol) {
        if (method->selector) return; // It is abstract.
        method->native_symbol = method->name;
    }
    const char *dot = strrchr(method->name, '.');
    if (!method->trace_name) method->trace_name = dot ? dot + 1 : method->name;
    if (!method->trace_type && !(method->flags & METHOD_IS_HIDDEN))
        method->trace_type =
            dot ? arena_format(&program->arena, "%.*s", (int)(dot - method->name), method->name) : "Program";
    if (!lists_it) return;
    method->flags |= METHOD_IS_REACHED;
    PUSH(&program->arena, &program->reached, method);
    if (method->export_symbol) PUSH(&program->arena, &program->exports, method);
}

void complete_program(Parser *parser) {
    Program *program = parser->program;
    bool lists_methods = !program->reached.count && !program->exports.count;
    FOR_EACH (method, &program->methods) complete_method(program, method, lists_methods);
    if (program->constructed.count) return;
    FOR_EACH (type, &program->types)
        if (type->use->is_constructed) PUSH(&program->arena, &program->constructed, type);
}
