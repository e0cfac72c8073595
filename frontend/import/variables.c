#include "frontend/import/variables.h"

#include "frontend/load/type-layout.h"

static bool names_variable(CilOp op) { return op >= CIL_LOAD_ARGUMENT && op <= CIL_STORE_LOCAL; }
static bool takes_address(CilOp op) { return op == CIL_ARGUMENT_ADDRESS || op == CIL_LOCAL_ADDRESS; }
static bool stores(CilOp op) { return op == CIL_STORE_ARGUMENT || op == CIL_STORE_LOCAL; }

static Variable *variable_of(const Variables *variables, const CilInstruction *instruction) {
    bool is_local = instruction->op >= CIL_LOAD_LOCAL;
    uint32_t index = (uint32_t)instruction->operand + (is_local ? variables->argument_count : 0);
    return index < (is_local ? variables->count : variables->argument_count) ? &variables->items[index] : NULL;
}

static void survey(const Variables *variables, const CilBody *body) {
    for (uint32_t i = 0; i < body->instructions.count; i++) {
        const CilInstruction *instruction = &body->instructions.items[i];
        Variable *variable = names_variable(instruction->op) ? variable_of(variables, instruction) : NULL;
        if (!variable) continue;
        variable->store_count += stores(instruction->op);
        variable->has_address |= takes_address(instruction->op);
    }
    FOR_EACH (clause, &body->clauses) {
        for (uint32_t i = clause.filter_start; i < clause.handler_start; i++) {
            const CilInstruction *instruction = &body->instructions.items[i];
            Variable *variable = names_variable(instruction->op) ? variable_of(variables, instruction) : NULL;
            if (variable) variable->is_shared = true;
        }
    }
}

static void place_shared(Builder *builder, Variables *variables, Location *address) {
    uint32_t size = 0;
    for (uint32_t i = 0; i < variables->count; i++) {
        Variable *variable = &variables->items[i];
        if (!variable->is_shared) continue;
        if (!address && !variables->shared) {
            variables->shared = new_slot(builder->function, NULL, 0, 16);
            variables->shared->is_exposed = true;
            variables->shared->name = "shared";
        }
        variable->is_in_memory = true;
        variable->place =
            address ? (Location){.kind = LOCATION_INDIRECT, .base = address} : slot_place(variables->shared);
        variable->place.offset = (int32_t)size;
        size += (uint32_t)align_up(size_of_type(variable->type), 8);
    }
    if (variables->shared) variables->shared->size = size;
}

static void assign(Builder *builder, const Variable *variable, Value value) {
    if (variable->is_in_memory) {
        store(builder, variable->place, variable->type, value);
        return;
    }
    for (uint32_t i = 0; i < part_count(variable->type); i++)
        EMIT(builder, OP_MOVE, variable->value.parts[i], value.parts[i]);
}

static void give_home(Builder *builder, Variable *variable) {
    if (variable->is_in_memory) return;
    variable->is_in_memory = variable->has_address || variable->is_pinned || !is_spread(variable->type);
    if (!variable->is_in_memory) {
        variable->value = new_holder(builder, variable->type);
        return;
    }
    variable->place = slot_place(new_slot_for(builder, variable->type));
    // Objects never move, but a pinned one must live while only a pointer that has strayed from it is in use.
    variable->place.slot->is_exposed = variable->is_pinned;
}

static void declare_argument(Builder *builder, Variable *variable, Value argument) {
    if (argument.memory && !variable->is_shared) {
        variable->is_in_memory = true;
        variable->place = *argument.memory;
    } else if (!variable->store_count && !variable->has_address && !variable->is_shared) {
        variable->is_fixed = true;
        variable->value = argument;
    } else {
        give_home(builder, variable);
        assign(builder, variable, argument);
    }
    variable->argument = argument;
}

static void declare_local(Builder *builder, Variable *variable, bool zeroes) {
    give_home(builder, variable);
    Type *type = variable->type;
    if (!variable->is_in_memory)
        assign(builder, variable, zero_value(builder, type));
    else if (zeroes || is_spread(type) || (type->flags & TYPE_HAS_REFERENCES))
        clear(builder, variable->place, type);
}

Variables declare_variables(Builder *builder, const Method *method, const CilBody *body, const TypeList *locals,
                            const bool *pinned, const Value *arguments, Location *shared) {
    Variables variables = {.argument_count = method->parameters.count,
                           .count = method->parameters.count + locals->count};
    variables.items = NEW_ARRAY(builder->scratch, Variable, variables.count);
    FOR_EACH (type, &method->parameters) variables.items[type_index].type = type;
    FOR_EACH (type, locals)
        variables.items[variables.argument_count + type_index] =
            (Variable){.type = type, .is_pinned = pinned[type_index]};
    survey(&variables, body);
    place_shared(builder, &variables, shared);
    for (uint32_t i = 0; arguments && i < variables.count; i++) {
        if (i < variables.argument_count)
            declare_argument(builder, &variables.items[i], arguments[i]);
        else
            declare_local(builder, &variables.items[i], body->zeroes_locals);
    }
    return variables;
}

static Value read_variable(Builder *builder, const Variable *variable) {
    if (variable->is_in_memory) return load(builder, variable->place, variable->type);
    Value value = variable->value;
    for (uint32_t i = 0; !variable->is_fixed && i < part_count(variable->type); i++)
        value.parts[i] = emit_copy(builder, value.parts[i], value.parts[i]->type);
    return value;
}

void import_variable(Builder *builder, Variables *variables, const CilInstruction *instruction) {
    Variable *variable = variable_of(variables, instruction);
    if (!variable) {
        reject(builder, "there is no such argument or local");
    } else if (takes_address(instruction->op)) {
        push_scalar(builder, address_of(builder, variable->place));
    } else if (!stores(instruction->op)) {
        push(builder, read_variable(builder, variable));
    } else {
        Value value = pop_as(builder, variable->type);
        // C# assigns a local before it reads it, so if a local has just one store, every load gives that value. The
        // folding of tests on types depends on this.
        bool is_only_store = builder->is_trusted && instruction->op == CIL_STORE_LOCAL && variable->store_count == 1;
        if (is_only_store && !variable->is_in_memory && value.storage != STORAGE_STRUCT &&
            location_is_constant(value.parts[0])) {
            variable->is_fixed = true;
            variable->value = value;
        } else if (!variable->is_fixed) {
            assign(builder, variable, value);
        }
    }
}
