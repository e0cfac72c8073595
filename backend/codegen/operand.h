// Registers, sets of them, and the operands of machine instructions.
#pragma once

#include "backend/codegen/code.h"

// A register, as the processor's folder numbers them, or from FIRST_VARIABLE on, a variable that waits for one.
typedef uint32_t Register;
typedef uint64_t RegisterSet;

// FIRST_VARIABLE sizes the allocator's tables, so it is no higher than a processor needs. It may rise to 64.
enum { NO_REGISTER = 0, FIRST_VARIABLE = 48 };

#define ONLY(reg) ((RegisterSet)1 << (reg))

static inline Register first_register(RegisterSet set) { return (Register)__builtin_ctzll(set); }
static inline uint32_t register_count(RegisterSet set) { return (uint32_t)__builtin_popcountll(set); }
// Takes the least register out of the set. Returns NO_REGISTER if it is empty.
static inline Register take_register(RegisterSet *set) {
    Register reg = *set ? first_register(*set) : NO_REGISTER;
    *set &= *set - 1;
    return reg;
}

typedef enum OperandKind {
    OPERAND_NONE,
    OPERAND_REGISTER, // `base`
    OPERAND_IMMEDIATE,
    OPERAND_MEMORY,  // At anchor + base + index * scale + offset.
    OPERAND_ADDRESS, // That address itself.
} OperandKind;

typedef enum Anchor {
    ANCHOR_NONE,
    ANCHOR_SYMBOL, // These two are relative to the instruction, and have no base or index.
    ANCHOR_LABEL,
    ANCHOR_SLOT, // These three lie in the frame, and get their base once that is laid out.
    ANCHOR_SPILL,
    ANCHOR_ARGUMENTS,
} Anchor;

typedef uint32_t Label;

typedef struct Operand {
    uint8_t kind, anchor, scale;
    int32_t offset;
    Register base, index;
    union {
        int64_t immediate;
        const Fixup *symbol;
        Label label;
        const Slot *slot;
        Register spilled;
    };
} Operand;

#define NO_OPERAND ((Operand){0})

static inline Operand in_register(Register reg) { return (Operand){.kind = OPERAND_REGISTER, .base = reg}; }
static inline Operand immediate(int64_t value) { return (Operand){.kind = OPERAND_IMMEDIATE, .immediate = value}; }
static inline Operand memory_at(Register base, int32_t offset) {
    return (Operand){.kind = OPERAND_MEMORY, .base = base, .offset = offset};
}
static inline Operand memory_indexed(Register base, Register index, uint32_t scale, int32_t offset) {
    return (Operand){.kind = OPERAND_MEMORY, .base = base, .index = index, .scale = (uint8_t)scale, .offset = offset};
}
static inline Operand address_of(Operand memory) {
    memory.kind = OPERAND_ADDRESS;
    return memory;
}
static inline Operand displaced(Operand memory, int32_t offset) {
    memory.offset += offset;
    return memory;
}
static inline bool is_register(Operand operand, Register reg) {
    return operand.kind == OPERAND_REGISTER && operand.base == reg;
}
