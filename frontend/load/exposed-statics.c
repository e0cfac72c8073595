#include "frontend/load/exposed-statics.h"

#include "frontend/load/loader.h"
#include "frontend/read/accessor-targets.h"
#include "frontend/read/cil.h"

// A generic type names its own fields by MemberRefs.
static bool is_initialization(const Metadata *metadata, Token method, Token field) {
    if (strcmp(metadata_text(metadata, method, METHOD_DEF_NAME), ".cctor") != 0) return false;
    if (token_table(field) == TABLE_FIELD) return metadata_owner(metadata, field) == metadata_owner(metadata, method);
    return metadata_find_one(metadata, TABLE_GENERIC_PARAM, GENERIC_PARAM_OWNER, metadata_owner(metadata, method));
}

static void add_exposed_by(Assembly *assembly, Token method, BytesMap *names, Arena *scratch) {
    const Metadata *metadata = &assembly->metadata;
    CilBody body = {0};
    AccessorTarget target;
    if (!metadata_cell(metadata, method, METHOD_DEF_ADDRESS)) {
        if (read_accessor_target(metadata, method, &target, scratch) && target.kind == KIND_STATIC_FIELD)
            string_map_put(assembly->frontend->arena, names, target.name, assembly);
        return;
    }
    if (decode_body(&body, assembly, method, scratch)) return;
    FOR_EACH (instruction, &body.instructions) {
        if ((instruction.op != CIL_FIELD_ADDRESS && instruction.op != CIL_STORE_FIELD) || !instruction.detail) continue;
        Token token = (Token)instruction.operand;
        if (token_table(token) != TABLE_FIELD && token_table(token) != TABLE_MEMBER_REF) continue;
        if (is_initialization(metadata, method, token)) continue;
        const char *name =
            metadata_text(metadata, token, token_table(token) == TABLE_FIELD ? FIELD_NAME : MEMBER_REF_NAME);
        string_map_put(assembly->frontend->arena, names, name, assembly);
    }
}

static BytesMap *find_exposed(Assembly *assembly) {
    Frontend *frontend = assembly->frontend;
    const char *error = frontend->diagnostics->error;
    BytesMap *names = NEW(frontend->arena, BytesMap);
    Arena scratch = {0};
    for (uint32_t row = 1; row <= metadata_row_count(&assembly->metadata, TABLE_METHOD_DEF); row++) {
        add_exposed_by(assembly, token_new(TABLE_METHOD_DEF, row), names, &scratch);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    frontend->diagnostics->error = error; // A damaged method matters only if it is called.
    return names;
}

bool is_exposed_static(const Field *field) {
    Assembly *assembly = type_definition(field->owner)->assembly;
    LoadedRows *rows = loaded_rows(assembly);
    if (!rows->exposed_statics) rows->exposed_statics = find_exposed(assembly);
    return string_map_get(rows->exposed_statics, field->name) != NULL;
}
