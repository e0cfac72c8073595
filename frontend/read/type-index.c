#include "frontend/read/type-index.h"

enum { USUAL_KEY_SIZE = 256 };

// Compilers differ in where they split a dotted name, so the key joins the two parts. It is in `room` if it fits.
static Cursor type_key(Arena *arena, char room[USUAL_KEY_SIZE], Token enclosing, const char *name_space,
                       const char *name) {
    size_t most = sizeof enclosing + strlen(name_space) + strlen(name) + 2;
    char *key = most <= USUAL_KEY_SIZE ? room : arena_allocate(arena, most);
    memcpy(key, &enclosing, sizeof enclosing);
    char *end = stpcpy(key + sizeof enclosing, name_space);
    if (*name_space) *end++ = '.';
    return (Cursor){.bytes = (const uint8_t *)key, .size = (size_t)(stpcpy(end, name) - key)};
}

static void index_type(Assembly *assembly, Token token, Token enclosing, int namespace_column, int name_column) {
    Arena *arena = assembly->frontend->arena;
    char room[USUAL_KEY_SIZE];
    Cursor key = type_key(arena, room, enclosing, metadata_text(&assembly->metadata, token, namespace_column),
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
    uint32_t count = metadata_row_count(metadata, TABLE_TYPE_DEF);
    Token *enclosing = NEW_ARRAY(assembly->frontend->arena, Token, count + 1);
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_NESTED_CLASS); row++) {
        Token nesting = token_new(TABLE_NESTED_CLASS, row);
        uint32_t nested = token_row(metadata_cell(metadata, nesting, NESTED_CLASS_NESTED));
        if (nested <= count) enclosing[nested] = metadata_cell(metadata, nesting, NESTED_CLASS_ENCLOSING);
    }
    for (uint32_t row = 1; row <= count; row++)
        index_type(assembly, token_new(TABLE_TYPE_DEF, row), enclosing[row], TYPE_DEF_NAMESPACE, TYPE_DEF_NAME);
}

void index_new_type(Assembly *assembly, Token type, Token enclosing) {
    index_type(assembly, type, enclosing, TYPE_DEF_NAMESPACE, TYPE_DEF_NAME);
}

Token assembly_type_token(Assembly *assembly, Token enclosing, const char *name_space, const char *name) {
    if (!assembly->type_tokens.count) index_types(assembly);
    char room[USUAL_KEY_SIZE];
    Cursor key = type_key(assembly->frontend->arena, room, enclosing, name_space, name);
    const Token *token = bytes_map_get(&assembly->type_tokens, key.bytes, key.size);
    return token ? *token : 0;
}

bool is_public_in_core(Frontend *frontend, const char *name_space, const char *name) {
    Token token = assembly_type_token(frontend->core, 0, name_space, name);
    return token_table(token) == TABLE_TYPE_DEF &&
           (metadata_cell(&frontend->core->metadata, token, TYPE_DEF_FLAGS) & TYPE_ATTRIBUTE_VISIBILITY_MASK);
}
