#include "opt/loops/invariants.h"

enum { MOST_WRITERS = 64 };

Invariants invariants_new(Loops *loops, const Aliases *aliases, const Relations *relations, Shape shape) {
    Invariants invariants = {
        .loops = loops, .aliases = aliases, .relations = relations, .shape = shape, .is_certain = true};
    FOR_EACH (block, &shape.loop->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            uint32_t effects = instruction_effects(instruction);
            if ((effects & WRITES_MEMORY) && invariants.writers.count <= MOST_WRITERS)
                PUSH(loops->scratch, &invariants.writers, instruction);
            bool is_call =
                instruction->op == OP_CALL || instruction->op == OP_CALL_VIRTUAL || instruction->op == OP_CALL_INDIRECT;
            invariants.has_call |= is_call && (effects & WRITES_MEMORY) && !loops->is_cold[block->id];
        }
    }
    invariants.knows_writers = invariants.writers.count <= MOST_WRITERS;
    return invariants;
}

bool is_invariant(const Invariants *invariants, const Location *value) {
    return is_from_outside(invariants->loops, invariants->shape.loop, value) || map_get(&invariants->moved, value->id);
}

bool has_invariant_uses(const Invariants *invariants, Instruction *instruction) {
    FOR_EACH_USE (use, instruction)
        if (!is_invariant(invariants, *use)) return false;
    return true;
}

static bool is_not_null(const Invariants *invariants, const Location *object) {
    const Function *function = invariants->loops->function;
    if (location_is_variable(object) && map_get(&invariants->not_null, object->id)) return true;
    // The library's methods are never called on null, and do not check.
    bool is_trusted_instance = (function->method->flags & (METHOD_IS_TRUSTED | METHOD_IS_STATIC)) == METHOD_IS_TRUSTED;
    if (is_trusted_instance && function->parameters.count && object == function->parameters.items[0]) return true;
    return prove_not_null(invariants->relations, end_of(invariants->shape.preheader), object);
}

// Only the type that a variable is declared with holds before the tests and casts in the loop.
bool can_always_read(const Invariants *invariants, const Location *memory) {
    if (memory->index) return false;
    // An object in the frame or the image may be read as one of another class, on a way that a test keeps from running.
    // What such a load gives is no reference of its declared type.
    if (memory->kind == LOCATION_SLOT) return memory->storage != STORAGE_REF || memory->slot->type;
    if (memory->kind == LOCATION_STATIC) return memory->storage != STORAGE_REF || !memory->data->type;
    Type *type = memory->base->storage == STORAGE_REF ? memory->base->type : NULL;
    if (!type || !is_not_null(invariants, memory->base)) return false;
    if (memory->kind == LOCATION_LENGTH) return type_is_array(type) || type == type->program->string_type;
    return memory->kind == LOCATION_FIELD && type_is_assignable(type, memory->field->owner);
}

static bool can_move_load(const Invariants *invariants, const Location *memory) {
    if (memory->kind != LOCATION_LENGTH && !invariants->knows_writers) return false;
    FOR_EACH (writer, &invariants->writers)
        if (may_write(invariants->aliases, writer, memory)) return false;
    return invariants->is_certain || can_always_read(invariants, memory);
}

static bool is_slow(const Instruction *instruction) {
    return instruction->op == OP_DIV || instruction->op == OP_SQRT || instruction->op == OP_CALL ||
           instruction->op == OP_UDIV || instruction->op == OP_REM || instruction->op == OP_UREM ||
           instruction->op == OP_IS_INSTANCE;
}

bool can_move_out(const Invariants *invariants, Instruction *instruction) {
    const Location *result = instruction->destination;
    if (!result || !location_is_variable(result) || instruction->op == OP_PHI || instruction->extra_result_count)
        return false;
    uint32_t effects = instruction_effects(instruction);
    if (effects & (MAY_THROW | WRITES_MEMORY | IS_UNIQUE | IS_PINNED)) return false;
    // A value that lives across calls is spilled, so moving cheap work out of a loop that calls would gain nothing.
    if ((invariants->has_call && !is_slow(instruction)) || !has_invariant_uses(invariants, instruction)) return false;
    if (instruction_is_load(instruction)) return can_move_load(invariants, instruction->sources[0]);
    if (instruction->op == OP_THREAD_STATE || (effects & READS_MEMORY)) return false;
    bool is_float_division = instruction->op == OP_DIV && storage_is_float(result->storage);
    return !(effects & IS_GUARDED) || is_float_division || invariants->is_certain;
}

void mark_moved(Invariants *invariants, const Instruction *instruction) {
    if (instruction->destination)
        map_put(invariants->loops->scratch, &invariants->moved, instruction->destination->id, invariants);
}

void mark_not_null(Invariants *invariants, const Location *value) {
    if (location_is_variable(value)) map_put(invariants->loops->scratch, &invariants->not_null, value->id, invariants);
}
