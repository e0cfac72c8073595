// skip-barriers: marks the stores of references that the collector need not hear of: those of a constant, which is not
// in the heap, and those into an object so new that no collection can have come since. Needs: SSA.
#include "opt/analysis/values.h"
#include "opt/common/edit.h"
#include "opt/scalar/scalar-passes.h"

// A check that throws leaves the block, so only the checks that call the runtime and come back can lead to a
// collection.
static bool may_collect(const Instruction *instruction) {
    Opcode op = instruction->op;
    return (opcode_effects(op) & (WRITES_MEMORY | IS_UNIQUE)) || op == OP_CHECK_CAST || op == OP_CHECK_UNBOX ||
           op == OP_CHECK_STORE || op == OP_IS_INSTANCE;
}

static bool stores_references(const Instruction *instruction) {
    const Location *stored = instruction_stored(instruction);
    if (!stored || instruction->op != OP_MOVE || stored->kind == LOCATION_SLOT) return false;
    return stored->storage == STORAGE_REF ||
           (stored->storage == STORAGE_STRUCT && stored->type->reference_offsets.count);
}

// Another thread may collect at any time, which makes the new object old. But that collection also makes old whatever
// this thread holds, so a value that has been in a variable since before the allocation is still safe.
static bool is_held_throughout(const Values *values, const Location *value) {
    if (!location_is_variable(value)) return false;
    const Instruction *definition = value_definition(values, value);
    return !definition || definition->op == OP_PHI || may_collect(definition);
}

bool skip_barriers(Function *function, const PassContext *context) {
    bool has_threads = function->program->has_threads;
    Values values = has_threads ? values_new(function, context->scratch) : (Values){0};
    bool has_changed = false;
    FOR_EACH (block, &function->blocks) {
        const Location *newest = NULL;
        FOR_EACH_INSTRUCTION (instruction, block) {
            if (may_collect(instruction))
                newest =
                    instruction->op == OP_NEW || instruction->op == OP_NEW_VECTOR ? instruction->destination : NULL;
            if (!stores_references(instruction) || instruction->skips_barrier) continue;
            const Location *value = instruction->sources[0];
            bool is_fresh = newest && instruction->destination->base == newest;
            instruction->skips_barrier =
                location_is_constant(value) || (is_fresh && (!has_threads || is_held_throughout(&values, value)));
            has_changed |= instruction->skips_barrier;
        }
    }
    return has_changed;
}
