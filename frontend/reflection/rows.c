#include "frontend/reflection/rows.h"

#include "frontend/load/dispatch.h"
#include "frontend/load/methods.h"
#include "frontend/read/growth.h"

// One more than the column that has each part of a row. Zero if none has.
typedef struct Columns {
    uint8_t parent, flags, name, blob, type, extra;
} Columns;

#define AT(column) ((column) + 1)
static const Columns columns[TABLE_COUNT] = {
    [TABLE_MODULE] = {.name = AT(MODULE_NAME)},
    [TABLE_TYPE_DEF] = {.type = AT(TYPE_DEF_BASE)},
    [TABLE_FIELD] = {0, AT(FIELD_FLAGS), AT(FIELD_NAME), AT(FIELD_SIGNATURE), 0, 0},
    [TABLE_METHOD_DEF] = {0, AT(METHOD_DEF_FLAGS), AT(METHOD_DEF_NAME), AT(METHOD_DEF_SIGNATURE), 0, 0},
    [TABLE_PARAM] = {0, AT(PARAM_FLAGS), AT(PARAM_NAME), .extra = AT(PARAM_SEQUENCE)},
    [TABLE_INTERFACE_IMPL] = {AT(INTERFACE_IMPL_CLASS), .type = AT(INTERFACE_IMPL_INTERFACE)},
    [TABLE_MEMBER_REF] = {AT(MEMBER_REF_PARENT), .blob = AT(MEMBER_REF_SIGNATURE)},
    [TABLE_CONSTANT] = {AT(CONSTANT_PARENT), AT(CONSTANT_TYPE), .blob = AT(CONSTANT_VALUE)},
    [TABLE_CUSTOM_ATTRIBUTE] = {AT(ATTRIBUTE_PARENT), .blob = AT(ATTRIBUTE_VALUE), .extra = AT(ATTRIBUTE_CONSTRUCTOR)},
    [TABLE_FIELD_MARSHAL] = {AT(MARSHAL_PARENT), .blob = AT(MARSHAL_TYPE)},
    [TABLE_CLASS_LAYOUT] = {AT(CLASS_LAYOUT_PARENT), AT(CLASS_LAYOUT_PACKING), .extra = AT(CLASS_LAYOUT_SIZE)},
    [TABLE_FIELD_LAYOUT] = {AT(FIELD_LAYOUT_FIELD), .extra = AT(FIELD_LAYOUT_OFFSET)},
    [TABLE_SIGNATURE] = {.blob = AT(ONLY_COLUMN)},
    [TABLE_EVENT] = {.flags = AT(GROUP_FLAGS), .name = AT(GROUP_NAME)},
    [TABLE_PROPERTY] = {0, AT(GROUP_FLAGS), AT(GROUP_NAME), AT(GROUP_TYPE), 0, 0},
    [TABLE_METHOD_SEMANTICS] = {AT(SEMANTICS_OWNER), AT(SEMANTICS_FLAGS), .extra = AT(SEMANTICS_METHOD)},
    [TABLE_TYPE_SPEC] = {.blob = AT(ONLY_COLUMN)},
    [TABLE_IMPL_MAP] = {AT(IMPL_MAP_MEMBER), AT(IMPL_MAP_FLAGS), .name = AT(IMPL_MAP_NAME)},
    [TABLE_ASSEMBLY] = {.flags = AT(ASSEMBLY_FLAGS), .blob = AT(ASSEMBLY_PUBLIC_KEY)},
    [TABLE_EXPORTED_TYPE] = {.extra = AT(EXPORTED_TYPE_HOME)},
    [TABLE_RESOURCE] = {.name = AT(RESOURCE_NAME)},
    [TABLE_GENERIC_PARAM] = {AT(GENERIC_PARAM_OWNER), AT(GENERIC_PARAM_FLAGS), .name = AT(GENERIC_PARAM_NAME)},
    [TABLE_METHOD_SPEC] = {.parent = AT(METHOD_SPEC_METHOD)},
    [TABLE_GENERIC_PARAM_CONSTRAINT] = {AT(CONSTRAINT_OWNER), .type = AT(CONSTRAINT_TYPE)},
};
#undef AT

static uint32_t cell_or_zero(const Metadata *metadata, Token row, uint8_t place) {
    return place ? metadata_cell(metadata, row, place - 1) : 0;
}

static const char *reference_name(const Metadata *metadata, Token row, Arena *arena) {
    Buffer text = {.arena = arena};
    buffer_format(&text, "%s, Version=", metadata_text(metadata, row, ASSEMBLY_REF_NAME));
    for (int i = 0; i < 4; i++) buffer_format(&text, i ? ".%u" : "%u", metadata_cell(metadata, row, i));
    const char *culture = metadata_text(metadata, row, ASSEMBLY_REF_CULTURE);
    Cursor key = metadata_blob(metadata, row, ASSEMBLY_REF_KEY);
    bool is_whole_key = metadata_cell(metadata, row, ASSEMBLY_REF_FLAGS) & 1;
    buffer_format(&text, ", Culture=%s, PublicKey%s=%s", *culture ? culture : "neutral", is_whole_key ? "" : "Token",
                  key.size ? "" : "null");
    while (cursor_left(&key)) buffer_format(&text, "%02x", cursor_u8(&key));
    return buffer_text(&text);
}

static Cursor module_guid(const Metadata *metadata, Token row) {
    static const uint8_t none[16];
    Cursor guids = cursor_at(metadata->guids, (metadata_cell(metadata, row, MODULE_GUID) - (uint64_t)1) * sizeof none);
    Cursor guid = cursor_take(&guids, sizeof none);
    return guid.has_failed ? (Cursor){.bytes = none, .size = sizeof none} : guid;
}

RowContents read_row(const Assembly *assembly, Token row, Arena *arena) {
    const Metadata *metadata = &assembly->metadata;
    Columns places = columns[token_table(row)];
    RowContents contents = {.flags = cell_or_zero(metadata, row, places.flags),
                            .extra = cell_or_zero(metadata, row, places.extra),
                            .type = cell_or_zero(metadata, row, places.type)};
    if (places.name) contents.name = metadata_text(metadata, row, places.name - 1);
    if (places.blob) contents.blob = metadata_blob(metadata, row, places.blob - 1);
    switch (token_table(row)) {
    case TABLE_MODULE: contents.blob = module_guid(metadata, row); break;
    case TABLE_METHOD_DEF: contents.flags |= metadata_cell(metadata, row, METHOD_DEF_IMPL_FLAGS) << 16; break;
    case TABLE_FIELD:
        contents.extra = (contents.flags & (MEMBER_STATIC | FIELD_LITERAL)) == MEMBER_STATIC &&
                         metadata_attribute(metadata, row, "ThreadStaticAttribute", NULL);
        break;
    case TABLE_CONSTANT: contents.flags &= UINT8_MAX; break;
    case TABLE_IMPL_MAP:
        contents.library = metadata_text(metadata, metadata_cell(metadata, row, IMPL_MAP_MODULE), ONLY_COLUMN);
        break;
    case TABLE_ASSEMBLY:
        contents.name = assembly->display_name;
        contents.extra = assembly->pe.entry_point;
        break;
    case TABLE_ASSEMBLY_REF: contents.name = reference_name(metadata, row, arena); break;
    default: break;
    }
    return contents;
}

Token parent_of_row(const Metadata *metadata, Token row) {
    switch (token_table(row)) {
    case TABLE_TYPE_DEF: {
        Token nesting = metadata_find_one(metadata, TABLE_NESTED_CLASS, NESTED_CLASS_NESTED, row);
        return nesting ? metadata_cell(metadata, nesting, NESTED_CLASS_ENCLOSING) : 0;
    }
    case TABLE_FIELD:
    case TABLE_METHOD_DEF:
    case TABLE_PARAM:
    case TABLE_EVENT:
    case TABLE_PROPERTY: return metadata_owner(metadata, row);
    default: return cell_or_zero(metadata, row, columns[token_table(row)].parent);
    }
}

static IndexList nested_types(const Metadata *metadata, Token enclosing, Arena *arena) {
    IndexList tokens = {0};
    if (metadata->growth) {
        FOR_EACH_ROW (nested, owned_rows(metadata, enclosing, TABLE_TYPE_DEF)) PUSH(arena, &tokens, nested);
        return tokens;
    }
    for (uint32_t i = 1; i <= metadata_row_count(metadata, TABLE_NESTED_CLASS); i++) {
        Token row = token_new(TABLE_NESTED_CLASS, i);
        if (metadata_cell(metadata, row, NESTED_CLASS_ENCLOSING) == enclosing)
            PUSH(arena, &tokens, metadata_cell(metadata, row, NESTED_CLASS_NESTED));
    }
    return tokens;
}

static TokenRange child_range(const Metadata *metadata, Token parent, Table table) {
    switch (table) {
    case TABLE_FIELD: return metadata_list(metadata, parent, TYPE_DEF_FIELDS);
    case TABLE_METHOD_DEF: return metadata_list(metadata, parent, TYPE_DEF_METHODS);
    case TABLE_PARAM: return metadata_list(metadata, parent, METHOD_DEF_PARAMETERS);
    case TABLE_EVENT:
    case TABLE_PROPERTY: return metadata_groups(metadata, parent, table);
    default: return metadata_find(metadata, table, columns[table].parent - 1, parent);
    }
}

IndexList child_rows(const Metadata *metadata, Token parent, Table table, Arena *arena) {
    IndexList tokens = {0};
    if (token_row(parent) && table == TABLE_TYPE_DEF) return nested_types(metadata, parent, arena);
    if (token_row(parent))
        FOR_EACH_ROW (row, child_range(metadata, parent, table)) PUSH(arena, &tokens, row);
    bool may_be_of_module = table == TABLE_TYPE_DEF || table == TABLE_ASSEMBLY_REF || table == TABLE_EXPORTED_TYPE ||
                            table == TABLE_RESOURCE;
    for (uint32_t i = 1; !parent && may_be_of_module && i <= metadata_row_count(metadata, table); i++) {
        Token row = token_new(table, i);
        // Such a resource is in another file.
        if (table == TABLE_RESOURCE && metadata_cell(metadata, row, RESOURCE_HOME)) continue;
        if (!parent_of_row(metadata, row)) PUSH(arena, &tokens, row);
    }
    return tokens;
}

static void put_number(Arena *arena, Map *map, const void *key, uint32_t number) {
    map_put(arena, map, (uintptr_t)key, arena_copy(arena, &number, sizeof number));
}

uint32_t count_slots(SlotNumbers *known, Definition *definition) {
    const uint32_t *total = map_get(&known->counts, (uintptr_t)definition);
    if (total) return *total;
    Frontend *frontend = definition->assembly->frontend;
    type_load_hierarchy(definition->type);
    const Type *base = has_failed(frontend) ? NULL : definition->type->base;
    uint32_t count = base ? count_slots(known, type_definition(base)) : 0;
    // The static ones come last.
    for (uint32_t wanted = METHOD_VIRTUAL; wanted <= (METHOD_VIRTUAL | MEMBER_STATIC); wanted += MEMBER_STATIC) {
        FOR_EACH_ROW (token, definition->methods) {
            uint32_t flags = metadata_cell(&definition->assembly->metadata, token, METHOD_DEF_FLAGS);
            if ((flags & (METHOD_VIRTUAL | MEMBER_STATIC)) != wanted) continue;
            MethodDefinition *method = load_method_definition(definition, token);
            if (slot_of(frontend, method) == method && !has_failed(frontend))
                put_number(frontend->arena, &known->numbers, method, count++);
        }
    }
    if (!has_failed(frontend)) put_number(frontend->arena, &known->counts, definition, count);
    return count;
}

uint32_t slot_number(SlotNumbers *known, MethodDefinition *method) {
    if (!(method->flags & METHOD_VIRTUAL)) return INT32_MAX;
    MethodDefinition *slot = slot_of(method->owner->assembly->frontend, method);
    count_slots(known, slot->owner);
    const uint32_t *number = map_get(&known->numbers, (uintptr_t)slot);
    return number ? *number : INT32_MAX;
}
