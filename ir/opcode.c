#include "ir/opcode.h"

#define AS_INFO(name, text, sources, effects) {text, sources, effects},
#define AS_VECTOR_INFO(name, text, operation, lanes, shape) {text, OF_SHAPE_##shape},
#define OF_SHAPE_UNARY 1, NO_EFFECTS
#define OF_SHAPE_CONVERT 1, NO_EFFECTS
#define OF_SHAPE_UNARY_BYTE 2, NO_EFFECTS
#define OF_SHAPE_SHIFT 2, NO_EFFECTS
#define OF_SHAPE_PAIR 2, NO_EFFECTS
#define OF_SHAPE_COMMUTING 2, COMMUTES
#define OF_SHAPE_COUNTED 2, NO_EFFECTS
#define OF_SHAPE_PAIR_BYTE 3, NO_EFFECTS
#define OF_SHAPE_BLEND 3, NO_EFFECTS
#define OF_SHAPE_FUSED 3, NO_EFFECTS
#define OF_SHAPE_FUSED_SCALAR 3, NO_EFFECTS
#define OF_SHAPE_MASK 1, NO_EFFECTS
#define OF_SHAPE_TEST 2, NO_EFFECTS
#define OF_SHAPE_MASK_LOAD 2, READS_MEMORY | IS_GUARDED
#define OF_SHAPE_MASK_STORE 3, WRITES_MEMORY | IS_PINNED
#define OF_SHAPE_MASK_MOVE 3, WRITES_MEMORY | IS_PINNED
#define OF_SHAPE_STREAM 2, WRITES_MEMORY | IS_PINNED
const OpcodeInfo opcode_infos[OPCODE_COUNT] = {OPCODES(AS_INFO) VECTOR_OPCODES(AS_VECTOR_INFO)};

#define AS_TEXT(name, text) text,
static const char *const condition_names[CONDITION_COUNT] = {CONDITIONS(AS_TEXT)};

static const struct {
    Condition integer_negation, float_negation, swapped;
} relatives[CONDITION_COUNT] = {
    [CONDITION_EQ] = {CONDITION_NE, CONDITION_NE, CONDITION_EQ},
    [CONDITION_NE] = {CONDITION_EQ, CONDITION_EQ, CONDITION_NE},
    [CONDITION_LT] = {CONDITION_GE, CONDITION_UGE, CONDITION_GT},
    [CONDITION_LE] = {CONDITION_GT, CONDITION_UGT, CONDITION_GE},
    [CONDITION_GT] = {CONDITION_LE, CONDITION_ULE, CONDITION_LT},
    [CONDITION_GE] = {CONDITION_LT, CONDITION_ULT, CONDITION_LE},
    [CONDITION_ULT] = {CONDITION_UGE, CONDITION_GE, CONDITION_UGT},
    [CONDITION_ULE] = {CONDITION_UGT, CONDITION_GT, CONDITION_UGE},
    [CONDITION_UGT] = {CONDITION_ULE, CONDITION_LE, CONDITION_ULT},
    [CONDITION_UGE] = {CONDITION_ULT, CONDITION_LT, CONDITION_ULE},
};

const char *opcode_name(Opcode op) { return opcode_infos[op].name; }
int opcode_source_count(Opcode op) { return opcode_infos[op].source_count; }
const char *condition_name(Condition condition) { return condition_names[condition]; }

Condition condition_negated(Condition condition, bool of_floats) {
    return of_floats ? relatives[condition].float_negation : relatives[condition].integer_negation;
}

Condition condition_swapped(Condition condition) { return relatives[condition].swapped; }
