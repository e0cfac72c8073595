#include "frontend/load/type-names.h"

#include "frontend/load/definitions.h"
#include "frontend/load/type-layout.h"
#include "frontend/load/types.h"
#include "frontend/read/assembly.h"
#include "frontend/read/type-index.h"

enum { DEEPEST_NAME = 64, HIGHEST_RANK = 32 };

typedef struct NameReader {
    Assembly *context;
    Arena *arena;
    const char *next;
    uint32_t depth;
} NameReader;

static bool take(NameReader *reader, char wanted) {
    reader->next += strspn(reader->next, " ");
    if (*reader->next != wanted) return false;
    reader->next++;
    return true;
}

static char *take_until(NameReader *reader, const char *ends) {
    reader->next += strspn(reader->next, " ");
    size_t length = strcspn(reader->next, ends);
    reader->next += length;
    return arena_format(reader->arena, "%.*s", (int)length, reader->next - length);
}

// Looks past the type name that starts here, for the name of its assembly. Null if it has none.
static const char *assembly_name_ahead(NameReader reader) {
    for (int depth = 0; *reader.next && depth >= 0; reader.next++) {
        depth += (*reader.next == '[') - (*reader.next == ']');
        if (*reader.next != ',' || depth) continue;
        reader.next++;
        return take_until(&reader, ",]");
    }
    return NULL;
}

static Type *find_in(Assembly *assembly, const char *name) {
    if (!assembly) return NULL;
    const char *outermost = arena_format(assembly->frontend->arena, "%.*s", (int)strcspn(name, "+"), name);
    Type *type = assembly_type_token(assembly, 0, "", outermost) ? find_definition(assembly, name)->type : NULL;
    return type && !type_source(type)->problem ? type : NULL;
}

static Type *read_name(NameReader *reader, bool may_have_assembly);

static Type *read_arguments(NameReader *reader, Type *generic) {
    TypeList arguments = {0};
    do {
        bool is_bracketed = take(reader, '[');
        Type *argument = read_name(reader, is_bracketed);
        if (!argument || argument->storage == STORAGE_VOID || argument->kind > TYPE_ARRAY) return NULL;
        if (is_bracketed) take_until(reader, "]");
        if (is_bracketed && !take(reader, ']')) return NULL;
        PUSH(reader->arena, &arguments, argument);
    } while (take(reader, ','));
    if (!take(reader, ']') || generic->definition || arguments.count != generic->arguments.count) return NULL;
    return instantiate_type(reader->context->frontend, type_definition(generic), arguments.items);
}

static Type *read_brackets(NameReader *reader, Type *type) {
    Frontend *frontend = reader->context->frontend;
    if (take(reader, ']')) return vector_type(frontend, type);
    if (*reader->next != ',' && *reader->next != '*') return read_arguments(reader, type);
    take(reader, '*');
    uint32_t rank = 1;
    while (take(reader, ',')) rank++;
    return take(reader, ']') && rank <= HIGHEST_RANK ? array_type(frontend, type, rank) : NULL;
}

static Type *read_name(NameReader *reader, bool may_have_assembly) {
    Frontend *frontend = reader->context->frontend;
    if (reader->depth++ > DEEPEST_NAME) return NULL;
    const char *home = may_have_assembly ? assembly_name_ahead(*reader) : NULL;
    const char *name = take_until(reader, "[],*&");
    Type *type = find_in(home ? assembly_find_for(reader->context, home) : reader->context, name);
    if (!type && !home) type = find_in(frontend->core, name);
    while (type && !type_source(type)->problem) {
        if (take(reader, '['))
            type = read_brackets(reader, type);
        else if (take(reader, '*'))
            type = pointer_type(frontend, type);
        else
            break;
    }
    reader->depth--;
    return type && !type_source(type)->problem ? type : NULL;
}

Type *find_type_by_name(Assembly *context, const char *name) {
    NameReader reader = {context, context->frontend->arena, name, 0};
    Type *type = read_name(&reader, true);
    return !*reader.next || *reader.next == ',' ? type : NULL;
}

enum { ENCODED_TYPE = 0x50, ENCODED_OBJECT, ENCODED_ENUM = 0x55, NULL_TEXT = 0xff };

typedef struct ValueReader {
    Assembly *assembly;
    Cursor value;
    TypeList *types;
    uint32_t depth;
} ValueReader;

static Cursor read_text(ValueReader *reader) {
    if (cursor_peek(reader->value) != NULL_TEXT) return cursor_blob(&reader->value);
    cursor_u8(&reader->value);
    return cursor_take(&reader->value, 0);
}

static Type *read_named_type(ValueReader *reader) {
    Arena *arena = reader->assembly->frontend->arena;
    Cursor name = read_text(reader);
    Type *type = find_type_by_name(reader->assembly, arena_format(arena, "%.*s", (int)name.size, name.bytes));
    if (type) PUSH(arena, reader->types, type);
    return type;
}

static Type *read_encoded_type(ValueReader *reader) {
    Frontend *frontend = reader->assembly->frontend;
    uint8_t code = cursor_u8(&reader->value);
    if (code == ELEMENT_VECTOR && cursor_peek(reader->value) != ELEMENT_VECTOR) {
        Type *element = read_encoded_type(reader);
        return element ? vector_type(frontend, element) : NULL;
    }
    if (code == ENCODED_ENUM) return read_named_type(reader);
    if (code == ENCODED_TYPE) return known_type(frontend, "System.Type");
    return primitive_type(frontend, code == ENCODED_OBJECT ? ELEMENT_OBJECT : code);
}

// A value that cannot be read ends the search in silence. The program meets that fault if it ever asks for the
// attribute.
static void read_value(ValueReader *reader, Type *type) {
    const Program *program = reader->assembly->frontend->program;
    if (!type || type->storage == STORAGE_VOID || type->storage == STORAGE_STRUCT || reader->depth > DEEPEST_NAME) {
        reader->value.has_failed = true;
        return;
    }
    reader->depth++;
    if (type->kind == TYPE_VECTOR) {
        PUSH(reader->assembly->frontend->arena, reader->types, type);
        uint32_t count = cursor_u32(&reader->value);
        for (; count && count != UINT32_MAX && !reader->value.has_failed; count--) read_value(reader, type->element);
    } else if (type->kind == TYPE_VALUE) {
        cursor_take(&reader->value, size_of_type(type));
    } else if (type == program->object_type) {
        read_value(reader, read_encoded_type(reader));
    } else if (type == program->string_type) {
        read_text(reader);
    } else {
        read_named_type(reader);
    }
    reader->depth--;
}

void attribute_value_types(Assembly *assembly, Cursor value, const Method *constructor, TypeList *types) {
    ValueReader reader = {assembly, value, types, 0};
    cursor_u16(&reader.value);
    for (uint32_t i = 1; i < constructor->parameters.count; i++) read_value(&reader, constructor->parameters.items[i]);
    for (uint32_t count = cursor_u16(&reader.value); count && !reader.value.has_failed; count--) {
        cursor_u8(&reader.value);
        Type *type = read_encoded_type(&reader);
        read_text(&reader);
        read_value(&reader, type);
    }
}
