// What each opcode takes and gives, beyond the count of its sources.
#pragma once

#include "ir/opcode.h"

// What an operand may hold. Within one instruction, all operands with a SAME_ rule hold the same.
typedef enum OperandRule {
    NO_OPERAND,
    SAME_ANYTHING, // A STRUCT too.
    SAME_SCALAR,   // Here and below, a vector counts as a scalar but not as a float.
    SAME_INTEGER,
    SAME_VECTOR,
    SAME_FLOAT,
    ANY_SCALAR,
    ANY_INTEGER,
    ANY_FLOAT,
    AN_I4,
    A_WORD,
    ANY_VECTOR,
    FLOAT_OR_VECTOR,
    A_BYTE, // A constant I4 from 0 to 255.
} OperandRule;

// The member of Instruction that the opcode uses besides its operands.
typedef enum Detail { NO_DETAIL, DETAIL_CONDITION, DETAIL_ACCESS, DETAIL_TYPE, DETAIL_METHOD } Detail;

typedef struct OpcodeSignature {
    OperandRule result;
    OperandRule sources[4]; // For MANY sources, the first rule holds of each.
    Detail detail;
    bool may_drop_result;
    bool needs_v3;
} OpcodeSignature;

const OpcodeSignature *opcode_signature(Opcode op);

static inline bool rule_is_shared(OperandRule rule) { return rule >= SAME_ANYTHING && rule <= SAME_FLOAT; }

static inline OperandRule opcode_source_rule(Opcode op, uint32_t index) {
    return opcode_signature(op)->sources[opcode_source_count(op) == MANY || index > 3 ? 0 : index];
}
