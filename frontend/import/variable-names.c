#include "frontend/import/variable-names.h"

#include "frontend/read/pdb.h"

Token parameter_row(const MethodDefinition *definition, uint32_t sequence) {
    const Metadata *metadata = &definition->owner->assembly->metadata;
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

static void name_value(Builder *builder, const Value *value, Type *type, const char *name) {
    if (value->memory) value->memory->base->name = name;
    for (uint32_t i = 0; i < MOST_SPREAD_PARTS && value->parts[i]; i++) {
        const char *part = part_of(type, i).name;
        value->parts[i]->name = part ? arena_format(builder->frontend->arena, "%s.%s", name, part) : name;
    }
}

void name_variables(Builder *builder, const Variables *variables, const MethodDefinition *code) {
    uint32_t local_count = variables->count - variables->argument_count;
    const char **locals = pdb_local_names(code, local_count, builder->scratch);
    for (uint32_t i = 0; i < variables->count; i++) {
        const Variable *variable = &variables->items[i];
        const char *name =
            i < variables->argument_count ? argument_name(code, i) : locals[i - variables->argument_count];
        if (!name) continue;
        name_value(builder, &variable->argument, variable->type, name);
        if (!variable->is_in_memory && !variable->is_fixed) name_value(builder, &variable->value, variable->type, name);
        if (variable->is_in_memory && !variable->is_shared && variable->place.kind == LOCATION_SLOT)
            variable->place.slot->name = name;
    }
}
