// Rules that make one instruction simpler, given its sources' definitions and facts. fold and gvn share them.
//
// A rule changes the instruction in place and may put new ones before it. An instruction whose result is known becomes
// a move of that value, and a check that cannot fail becomes a nop. No rule changes an edge.
#pragma once

#include "opt/analysis/values.h"

typedef enum Answer { ANSWER_UNKNOWN, ANSWER_NO, ANSWER_YES } Answer;

// Applies rules until none fits. The instruction is not a phi, and its uses are resolved. Returns whether any rule
// fitted.
bool simplify_instruction(Values *values, Instruction *instruction);
// Whether `a condition b` holds.
Answer decide_condition(const Values *values, Condition condition, const Location *a, const Location *b);
// The successor that a branch or a switch must take, or null.
Block *decide_successor(const Values *values, const Instruction *end);

// The families of rules. Each applies at most one.
bool simplify_arithmetic(Values *values, Instruction *instruction);
bool simplify_unpacking(Values *values, Instruction *instruction);
bool simplify_condition(Values *values, Instruction *instruction);
bool simplify_access(Values *values, Instruction *instruction);
bool simplify_block_copy(Values *values, Instruction *call);
bool simplify_type_test(Values *values, Instruction *instruction);
bool simplify_vector(Values *values, Instruction *instruction);

// These return true, so that a rule can end with one.
static inline bool become(Values *values, Instruction *instruction, Opcode op, Location *first, Location *second) {
    instruction_become(values->function, instruction, op, first, second);
    return true;
}
static inline bool become_value(Values *values, Instruction *instruction, Location *value) {
    return become(values, instruction, OP_MOVE, value, NULL);
}
static inline bool become_integer(Values *values, Instruction *instruction, int64_t integer) {
    return become_value(values, instruction, new_integer(values->function, instruction->destination->storage, integer));
}
static inline bool become_nop(Values *values, Instruction *instruction) {
    return become(values, instruction, OP_NOP, NULL, NULL);
}
