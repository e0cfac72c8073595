#include "frontend/import/variable-names.h"

#include "frontend/load/parameters.h"
#include "frontend/read/pdb.h"

static void name_value(Builder *builder, const Value *value, Type *type, const char *name) {
    if (value->memory) value->memory->base->name = name;
    for (uint32_t i = 0; i < MOST_SPREAD_PARTS && value->parts[i]; i++) {
        if (!location_is_variable(value->parts[i])) continue; // A constant has its value where a variable has its name.
        const char *part = part_of(type, i).name;
        value->parts[i]->name = part ? arena_format(builder->frontend->arena, "%s.%s", name, part) : name;
    }
}

void name_variables(Builder *builder, const Variables *variables, const MethodDefinition *code) {
    uint32_t local_count = variables->count - variables->argument_count;
    const char **locals = pdb_local_names(code->owner->assembly, code->token, local_count, builder->scratch);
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
