#include "frontend/load/parameters.h"

Token parameter_row(const MethodDefinition *definition, uint32_t sequence) {
    const Metadata *metadata = &definition->owner->assembly->metadata;
    if (metadata->growth) {
        FOR_EACH_ROW (row, metadata_list(metadata, definition->token, METHOD_DEF_PARAMETERS))
            if (metadata_cell(metadata, row, PARAM_SEQUENCE) == sequence) return row;
        return 0;
    }
    bool is_last = token_row(definition->token) == metadata_row_count(metadata, TABLE_METHOD_DEF);
    Token limit = token_new(TABLE_PARAM, metadata_row_count(metadata, TABLE_PARAM) + 1);
    Token end = is_last ? limit : metadata_cell(metadata, definition->token + 1, METHOD_DEF_PARAMETERS);
    for (Token row = metadata_cell(metadata, definition->token, METHOD_DEF_PARAMETERS); row && row < end && row < limit;
         row++)
        if (metadata_cell(metadata, row, PARAM_SEQUENCE) == sequence) return row;
    return 0;
}

const char *parameter_name(const MethodDefinition *definition, uint32_t position) {
    Token row = parameter_row(definition, position + 1);
    return row ? metadata_text(&definition->owner->assembly->metadata, row, PARAM_NAME) : NULL;
}

const char *argument_name(const MethodDefinition *definition, uint32_t index) {
    bool has_this = !(definition->flags & MEMBER_STATIC);
    const char *name = has_this && !index ? "this" : parameter_name(definition, index - has_this);
    return name && *name ? name : NULL;
}
