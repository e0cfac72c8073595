// Sends each instruction to its family of rules, and drops the checks that cannot fail.
#include "opt/scalar/simplify.h"

#include <string.h>

static bool catches_null_reference(const Block *block) {
    for (const Handler *handler = block->handler; handler; handler = handler->outer)
        if (handler->caught && handler->caught->name && !strcmp(handler->caught->name, "NullReferenceException"))
            return true;
    return false;
}

// An address that pointer arithmetic has made is taken not to be null, unless a handler here catches
// NullReferenceException, which shows that the program expects it to be.
static bool needs_no_null_check(const Values *values, const Instruction *check) {
    const Location *value = check->sources[0];
    return value_is_not_null(values, value) || value_defined_by(values, value, OP_STACK_ALLOCATE) ||
           (value_defined_by(values, value, OP_ADD) && !catches_null_reference(check->block));
}

static bool range_excludes(Range range, int64_t value) { return value < range.low || value > range.high; }

static Location *extended_source(const Values *values, const Location *value) {
    const Instruction *definition = value_definition(values, value);
    bool is_extension = definition && (definition->op == OP_EXTEND_I4 || definition->op == OP_EXTEND_U4);
    return is_extension ? definition->sources[0] : NULL;
}

static bool simplify_bounds_check(Values *values, Instruction *check) {
    if (decide_condition(values, CONDITION_ULT, check->sources[0], check->sources[1]) == ANSWER_YES)
        return become_nop(values, check);
    Location *index = extended_source(values, check->sources[0]);
    Location *length = extended_source(values, check->sources[1]);
    return index && length && value_range(values, length).low >= 0 &&
           become(values, check, OP_CHECK_BOUNDS, index, length);
}

static bool apply_rule(Values *values, Instruction *instruction) {
    Location *const *sources = instruction->sources;
    switch (instruction->op) {
    case OP_MOVE:
    case OP_CLEAR: return simplify_access(values, instruction);
    case OP_CALL: return simplify_block_copy(values, instruction);
    case OP_COMPARE:
    case OP_SELECT:
    case OP_BRANCH:
    case OP_CHECK_OVERFLOW: return simplify_condition(values, instruction);
    case OP_CHECK_NULL: return needs_no_null_check(values, instruction) && become_nop(values, instruction);
    case OP_CHECK_BOUNDS: return simplify_bounds_check(values, instruction);
    case OP_CHECK_DIVISOR: return range_excludes(value_range(values, sources[0]), 0) && become_nop(values, instruction);
    case OP_CHECK_QUOTIENT:
        return (range_excludes(value_range(values, sources[1]), -1) ||
                range_excludes(value_range(values, sources[0]), storage_range(sources[0]->storage).low)) &&
               become_nop(values, instruction);
    case OP_CHECK_INIT:
        return instruction->type->startup->initialization == INITIALIZATION_DONE && become_nop(values, instruction);
    case OP_CHECK_CAST:
    case OP_CHECK_UNBOX:
    case OP_CHECK_STORE:
    case OP_IS_INSTANCE:
    case OP_TYPE_OF: return simplify_type_test(values, instruction);
    default:
        if (opcode_is_on_vectors(instruction->op)) return simplify_vector(values, instruction);
        return instruction->destination && opcode_source_count(instruction->op) > 0 &&
               simplify_arithmetic(values, instruction);
    }
}

bool simplify_instruction(Values *values, Instruction *instruction) {
    enum { MOST_RULES = 16 };
    int count = 0;
    while (count < MOST_RULES && apply_rule(values, instruction)) count++;
    return count > 0;
}

Block *decide_successor(const Values *values, const Instruction *end) {
    if (end->op != OP_BRANCH && end->op != OP_SWITCH) return NULL;
    const BlockList *successors = &end->block->successors;
    if (end->op == OP_BRANCH) {
        Answer answer = decide_condition(values, end->condition, end->sources[0], end->sources[1]);
        if (answer != ANSWER_UNKNOWN) return successors->items[answer == ANSWER_NO];
    } else if (end->sources[0]->kind == LOCATION_INTEGER) {
        uint64_t number = (uint64_t)end->sources[0]->integer;
        return successors->items[number < successors->count - 1 ? number + 1 : 0];
    }
    FOR_EACH (successor, successors)
        if (successor != successors->items[0]) return NULL;
    return successors->items[0];
}
