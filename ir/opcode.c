#include "ir/opcode.h"

typedef struct OpcodeInfo {
    const char *name;
    int source_count;
    uint32_t effects;
} OpcodeInfo;

#define AS_INFO(name, text, sources, effects) {text, sources, effects},
static const OpcodeInfo opcodes[OPCODE_COUNT] = {OPCODES(AS_INFO)};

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

const char *opcode_name(Opcode op) { return opcodes[op].name; }
int opcode_source_count(Opcode op) { return opcodes[op].source_count; }
uint32_t opcode_effects(Opcode op) { return opcodes[op].effects; }
const char *condition_name(Condition condition) { return condition_names[condition]; }

Condition condition_negated(Condition condition, bool of_floats) {
    return of_floats ? relatives[condition].float_negation : relatives[condition].integer_negation;
}

Condition condition_swapped(Condition condition) { return relatives[condition].swapped; }
