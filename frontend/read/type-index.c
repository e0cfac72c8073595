#include "frontend/read/type-index.h"

// Compilers differ in where they split a dotted name, so the key joins the two parts.
static Buffer type_key(Arena *arena, Token enclosing, const char *name_space, const char *name) {
    Buffer key = {.arena = arena};
    buffer_append_integer(&key, enclosing, sizeof enclosing);
    buffer_print(&key, name_space);
    if (*name_space) buffer_print(&key, ".");
    buffer_print(&key, name);
    return key;
}

static void index_type(Assembly *assembly, Token token, Token enclosing, int namespace_column, int name_column) {
    Arena *arena = assembly->frontend->arena;
    Buffer key = type_key(arena, enclosing, metadata_text(&assembly->metadata, token, namespace_column),
                          metadata_text(&assembly->metadata, token, name_column));
    bytes_map_put(arena, &assembly->type_tokens, key.bytes, key.size, arena_copy(arena, &token, sizeof token));
}

static void index_types(Assembly *assembly) {
    const Metadata *metadata = &assembly->metadata;
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_EXPORTED_TYPE); row++) {
        Token token = token_new(TABLE_EXPORTED_TYPE, row);
        // A nested type is found through the one that encloses it.
        if (token_table(metadata_cell(metadata, token, EXPORTED_TYPE_HOME)) == TABLE_ASSEMBLY_REF)
            index_type(assembly, token, 0, EXPORTED_TYPE_NAMESPACE, EXPORTED_TYPE_NAME);
    }
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_TYPE_DEF); row++) {
        Token token = token_new(TABLE_TYPE_DEF, row);
        Token nesting = metadata_find_one(metadata, TABLE_NESTED_CLASS, NESTED_CLASS_NESTED, token);
        Token enclosing = nesting ? metadata_cell(metadata, nesting, NESTED_CLASS_ENCLOSING) : 0;
        index_type(assembly, token, enclosing, TYPE_DEF_NAMESPACE, TYPE_DEF_NAME);
    }
}

Token assembly_type_token(Assembly *assembly, Token enclosing, const char *name_space, const char *name) {
    if (!assembly->type_tokens.count) index_types(assembly);
    Buffer key = type_key(assembly->frontend->arena, enclosing, name_space, name);
    const Token *token = bytes_map_get(&assembly->type_tokens, key.bytes, key.size);
    return token ? *token : 0;
}
