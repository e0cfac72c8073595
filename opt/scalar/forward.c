// forward: within a block, a local that is assigned once and used once gives way to its source, and
// `t = op ...; x = move t` becomes `x = op ...`. A nop stays where the definition stood. Needs: nothing.
//   before:  t1 = move x             after:  nop
//            t2 = add t1, 1                  nop
//            x = move t2                     x = add x, 1
#include "opt/common/edit.h"
#include "opt/scalar/scalar-passes.h"

typedef struct Local {
    uint32_t assignment_count, use_count;
    uint32_t assigned_at; // The place, in the whole layout, of the latest assignment so far.
    Instruction *definition;
} Local;

static void count_occurrences(const Function *function, Local *locals) {
    FOR_EACH (block, &function->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            FOR_EACH_USE (use, instruction)
                if (location_is_variable(*use)) locals[(*use)->id].use_count++;
            FOR_EACH_RESULT (result, instruction) locals[(*result)->id].assignment_count++;
        }
    }
}

static Instruction *sole_definition(const Local *locals, const Location *value, const Block *block) {
    if (value->kind != LOCATION_LOCAL) return NULL;
    const Local *local = &locals[value->id];
    bool is_temporary = local->assignment_count == 1 && local->use_count == 1 && local->definition;
    return is_temporary && local->definition->block == block ? local->definition : NULL;
}

static bool forward_copies(Function *function, const Local *locals, Instruction *instruction) {
    bool has_changed = false;
    FOR_EACH_USE (use, instruction) {
        Instruction *copy = sole_definition(locals, *use, instruction->block);
        if (!copy || !instruction_is_copy(copy)) continue;
        Location *source = copy->sources[0];
        if (location_is_variable(source) && locals[source->id].assigned_at >= locals[(*use)->id].assigned_at) continue;
        *use = source;
        instruction_become(function, copy, OP_NOP, NULL, NULL);
        has_changed = true;
    }
    return has_changed;
}

static bool forward_result(Function *function, const Local *locals, Instruction *copy) {
    if (!instruction_is_copy(copy)) return false;
    Instruction *definition = sole_definition(locals, copy->sources[0], copy->block);
    if (!definition || definition != copy->previous || definition->extra_result_count) return false;
    if (definition->op == OP_PHI || definition->op == OP_CATCH) return false;
    // A temporary may say more of an object's type than the variable does.
    if (definition->destination->type != copy->destination->type) return false;
    Location *destination = copy->destination;
    Instruction *previous = copy->previous;
    Instruction *next = copy->next;
    *copy = *definition;
    copy->destination = destination;
    copy->previous = previous;
    copy->next = next;
    instruction_become(function, definition, OP_NOP, NULL, NULL);
    return true;
}

bool forward_early(Function *function, const PassContext *context) {
    Local *locals = NEW_ARRAY(context->scratch, Local, function->variable_count);
    count_occurrences(function, locals);
    bool has_changed = false;
    uint32_t place = 0;
    FOR_EACH (block, &function->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            if (instruction->op != OP_PHI) has_changed |= forward_copies(function, locals, instruction);
            has_changed |= forward_result(function, locals, instruction);
            place++;
            FOR_EACH_RESULT (result, instruction) {
                locals[(*result)->id].assigned_at = place;
                locals[(*result)->id].definition = instruction;
            }
        }
    }
    return has_changed;
}
