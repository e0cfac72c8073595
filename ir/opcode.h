// The instructions. Unless a comment says otherwise, the sources have the destination's storage, and arithmetic
// works on integers, wrapping, and on floats, as IEEE 754 says.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "ir/vector-opcodes.h"

// Memory operands add their own reads and writes to these.
typedef enum Effect {
    NO_EFFECTS = 0,
    MAY_THROW = 1 << 0,     // A handler or a filter may then read any memory.
    READS_MEMORY = 1 << 1,  // Any but the slots whose address stays in the function.
    WRITES_MEMORY = 1 << 2, // Likewise.
    ENDS_BLOCK = 1 << 3,
    IS_GUARDED = 1 << 4, // Like a load, it is safe only after the checks and branches that precede it.
    IS_UNIQUE = 1 << 5,  // Each run gives another result. If that is unused it may go, MAY_THROW or not.
    IS_PINNED = 1 << 6,  // It is never removed or moved.
    COMMUTES = 1 << 7,
    ANY_EFFECT = MAY_THROW | READS_MEMORY | WRITES_MEMORY,
} Effect;

enum { MANY = -1 };

// Columns: name, text, number of sources, effects.
#define OPCODES(X)                                                                                                     \
    X(NOP, "nop", 0, NO_EFFECTS)                                                                                       \
    /* Copies, loads and stores. A load from narrow memory extends, a store truncates. A STRUCT goes from */           \
    /* memory to memory, which is the same or disjoint. A store of references has a write barrier. */                  \
    X(MOVE, "move", 1, NO_EFFECTS)                                                                                     \
    X(CLEAR, "clear", 0, NO_EFFECTS) /* Zeroes its destination, a STRUCT in memory. */                                 \
    X(PHI, "phi", MANY, NO_EFFECTS)  /* Phis come first in a block. See Instruction.incoming. */                       \
    X(ADD, "add", 2, COMMUTES)                                                                                         \
    X(SUB, "sub", 2, NO_EFFECTS)                                                                                       \
    X(MUL, "mul", 2, COMMUTES)                                                                                         \
    X(DIV, "div", 2, IS_GUARDED) /* Integer division follows check_divisor and check_quotient. */                      \
    X(UDIV, "udiv", 2, IS_GUARDED)                                                                                     \
    X(REM, "rem", 2, IS_GUARDED) /* Integers only. */                                                                  \
    X(UREM, "urem", 2, IS_GUARDED)                                                                                     \
    X(MUL_HIGH, "mul_high", 2, COMMUTES) /* The upper half of the product. I8 only. */                                 \
    X(UMUL_HIGH, "umul_high", 2, COMMUTES)                                                                             \
    X(AND, "and", 2, COMMUTES)                                                                                         \
    X(OR, "or", 2, COMMUTES)                                                                                           \
    X(XOR, "xor", 2, COMMUTES)                                                                                         \
    X(SHL, "shl", 2, NO_EFFECTS) /* The count of a shift or rotation is an I4, taken modulo the width. */              \
    X(SHR, "shr", 2, NO_EFFECTS)                                                                                       \
    X(USHR, "ushr", 2, NO_EFFECTS)                                                                                     \
    X(ROTATE_LEFT, "rotate_left", 2, NO_EFFECTS)                                                                       \
    X(NEG, "neg", 1, NO_EFFECTS)                                                                                       \
    X(NOT, "not", 1, NO_EFFECTS)                                                                                       \
    X(BYTE_SWAP, "byte_swap", 1, NO_EFFECTS)                                                                           \
    X(ADD_CHECKED, "add_checked", 2, MAY_THROW | COMMUTES) /* These six throw OverflowException. */                    \
    X(UADD_CHECKED, "uadd_checked", 2, MAY_THROW | COMMUTES)                                                           \
    X(SUB_CHECKED, "sub_checked", 2, MAY_THROW)                                                                        \
    X(USUB_CHECKED, "usub_checked", 2, MAY_THROW)                                                                      \
    X(MUL_CHECKED, "mul_checked", 2, MAY_THROW | COMMUTES)                                                             \
    X(UMUL_CHECKED, "umul_checked", 2, MAY_THROW | COMMUTES)                                                           \
    X(SQRT, "sqrt", 1, NO_EFFECTS)                                                                                     \
    X(ABS, "abs", 1, NO_EFFECTS) /* Floats only. */                                                                    \
    /* From here to crc32, they appear only at x86-64-v3. */                                                           \
    X(FLOOR, "floor", 1, NO_EFFECTS)                                                                                   \
    X(CEILING, "ceiling", 1, NO_EFFECTS)                                                                               \
    X(TRUNCATE, "truncate", 1, NO_EFFECTS)                                                                             \
    X(ROUND, "round", 1, NO_EFFECTS) /* To nearest, ties to even. */                                                   \
    X(FMA, "fma", 3, NO_EFFECTS)     /* a * b + c, rounded once. */                                                    \
    X(POP_COUNT, "pop_count", 1, NO_EFFECTS)                                                                           \
    X(LEADING_ZEROS, "leading_zeros", 1, NO_EFFECTS)                                                                   \
    X(TRAILING_ZEROS, "trailing_zeros", 1, NO_EFFECTS)                                                                 \
    X(DEPOSIT_BITS, "deposit_bits", 2, NO_EFFECTS) /* These four are pdep, pext, bextr and bzhi. */                    \
    X(GATHER_BITS, "gather_bits", 2, NO_EFFECTS)                                                                       \
    X(BIT_FIELD, "bit_field", 2, NO_EFFECTS)                                                                           \
    X(LOW_BITS, "low_bits", 2, NO_EFFECTS)                                                                             \
    X(CRC32_U1, "crc32_u1", 2, NO_EFFECTS) /* CRC-32C: the sum so far, and one byte, two, or all. */                   \
    X(CRC32_U2, "crc32_u2", 2, NO_EFFECTS)                                                                             \
    X(CRC32, "crc32", 2, NO_EFFECTS)                                                                                   \
    X(EXTEND_I1, "extend_i1", 1, NO_EFFECTS) /* These four go from I4 to I4. */                                        \
    X(EXTEND_U1, "extend_u1", 1, NO_EFFECTS)                                                                           \
    X(EXTEND_I2, "extend_i2", 1, NO_EFFECTS)                                                                           \
    X(EXTEND_U2, "extend_u2", 1, NO_EFFECTS)                                                                           \
    X(EXTEND_I4, "extend_i4", 1, NO_EFFECTS) /* These two go from I4 to I8. */                                         \
    X(EXTEND_U4, "extend_u4", 1, NO_EFFECTS)                                                                           \
    X(NARROW, "narrow", 1, NO_EFFECTS)             /* I8 to I4. */                                                     \
    X(INT_TO_FLOAT, "int_to_float", 1, NO_EFFECTS) /* From a signed I4 or I8. */                                       \
    X(FLOAT_TO_INT, "float_to_int", 1, NO_EFFECTS) /* Toward zero. NaN and out of range give the least value. */       \
    X(FLOAT_TO_FLOAT, "float_to_float", 1, NO_EFFECTS)                                                                 \
    X(BITCAST, "bitcast", 1, NO_EFFECTS)      /* Between an integer and a float of one size. */                        \
    X(COMPARE, "compare", 2, NO_EFFECTS)      /* An I4: 1 if the condition holds of the sources, else 0. */            \
    X(SELECT, "select", 4, NO_EFFECTS)        /* The third source if it holds of the first two, else the fourth. */    \
    X(CHECK_NULL, "check_null", 1, MAY_THROW) /* The source is null or can be read. */                                 \
    X(CHECK_BOUNDS, "check_bounds", 2, MAY_THROW)     /* index < length, unsigned. Both I4 or both I8. */              \
    X(CHECK_OVERFLOW, "check_overflow", 2, MAY_THROW) /* Throws unless the condition holds. */                         \
    X(CHECK_DIVISOR, "check_divisor", 1, MAY_THROW)   /* Throws on zero. */                                            \
    X(CHECK_QUOTIENT, "check_quotient", 2, MAY_THROW) /* Throws on the least value and -1. */                          \
    X(CHECK_CAST, "check_cast", 1, MAY_THROW)         /* To `type`. Null passes. */                                    \
    X(CHECK_UNBOX, "check_unbox", 1, MAY_THROW)       /* As `type`. The source is not null. */                         \
    X(CHECK_STORE, "check_store", 2, MAY_THROW)       /* The array, not null, can hold the object or null. */          \
    X(CHECK_INIT, "check_init", 0, ANY_EFFECT)   /* Runs the static constructor of `type` unless that has begun. */    \
    X(IS_INSTANCE, "is_instance", 1, NO_EFFECTS) /* An I4: 1 if the source is a `type`. Null gives 0. */               \
    X(TYPE_OF, "type_of", 1, IS_GUARDED)         /* The descriptor of an object. */                                    \
    X(NEW, "new", 0, MAY_THROW | IS_UNIQUE)      /* A zeroed object or box of `type`. One with a finalizer stays. */   \
    X(NEW_VECTOR, "new_vector", 1, MAY_THROW | IS_UNIQUE) /* A T[] or string of an I8 length. A bad length throws. */  \
    X(STACK_ALLOCATE, "stack_allocate", 1, IS_UNIQUE | IS_GUARDED) /* An I8 count of bytes, not zeroed. */             \
    X(THREAD_STATE, "thread_state", 0, NO_EFFECTS)                                                                     \
    X(KEEP_ALIVE, "keep_alive", 1, IS_PINNED)                                                                          \
    X(PREFETCH, "prefetch", 2, IS_PINNED) /* An address, and a constant: the cache's level, or 0 for non-temporal. */  \
    /* Atomics take an address and give the old value. They are full fences. See Instruction.access. */                \
    X(EXCHANGE, "exchange", 2, READS_MEMORY | WRITES_MEMORY | IS_PINNED)                                               \
    X(EXCHANGE_ADD, "exchange_add", 2, READS_MEMORY | WRITES_MEMORY | IS_PINNED)                                       \
    X(COMPARE_EXCHANGE, "compare_exchange", 3, READS_MEMORY | WRITES_MEMORY | IS_PINNED) /* address, new, expected */  \
    X(FENCE, "fence", 0, READS_MEMORY | WRITES_MEMORY | IS_PINNED)                                                     \
    X(ORDER, "order", 0, READS_MEMORY | WRITES_MEMORY | IS_PINNED) /* A fence for the optimiser alone. */              \
    X(CALL, "call", MANY, ANY_EFFECT)                              /* Of `method`. */                                  \
    X(CALL_VIRTUAL, "call_virtual", MANY, ANY_EFFECT)      /* Of `method`'s selector. The first source is not null. */ \
    X(CALL_INDIRECT, "call_indirect", MANY, ANY_EFFECT)    /* The last source is the code's address. */                \
    X(VIRTUAL_FUNCTION, "virtual_function", 1, IS_GUARDED) /* The address that call_virtual would call. */             \
    X(CATCH, "catch", 0, IS_PINNED) /* First in a handler's block. Gives the exception and a token for resume. */      \
    X(JUMP, "jump", 0, ENDS_BLOCK)                                                                                     \
    X(BRANCH, "branch", 2, ENDS_BLOCK) /* To the first successor if the condition holds, else the second. */           \
    X(SWITCH, "switch", 1, ENDS_BLOCK) /* An I4 value N goes to successor N + 1 if there is one, else the first. */    \
    X(RETURN, "return", MANY, ENDS_BLOCK)                                                                              \
    X(THROW, "throw", 1, ENDS_BLOCK | ANY_EFFECT)                                                                      \
    X(RETHROW, "rethrow", 1, ENDS_BLOCK | ANY_EFFECT)                                                                  \
    X(RESUME, "resume", 2, ENDS_BLOCK | ANY_EFFECT) /* Ends a cleanup. The sources are the results of its catch. */    \
    X(UNSUPPORTED, "unsupported", 1, ENDS_BLOCK | ANY_EFFECT) /* Throws with this string. Reaching it warns. */        \
    X(UNREACHABLE, "unreachable", 0, ENDS_BLOCK)                                                                       \
    /* Vectors, at x86-64-v3. An index and a size in bytes are constants. A lane of 16 bytes is a V16. */              \
    X(VECTOR_OF, "vector_of", MANY, NO_EFFECTS) /* One source for each lane. */                                        \
    X(BROADCAST, "broadcast", 2, NO_EFFECTS)    /* value, size: the value's first bytes in each lane. */               \
    X(LANE, "lane", 3, NO_EFFECTS)              /* vector, index, size. A narrow lane is extended with zeros. */       \
    X(WITH_LANE, "with_lane", 4, NO_EFFECTS)    /* vector, index, size, value */

#define AS_OPCODE(name, ...) OP_##name,
typedef enum Opcode { OPCODES(AS_OPCODE) VECTOR_OPCODES(AS_OPCODE) OPCODE_COUNT } Opcode;
#undef AS_OPCODE

#define FIRST_VECTOR_OPCODE ((Opcode)(OP_WITH_LANE + 1))
static inline bool opcode_is_on_vectors(Opcode op) { return op >= OP_VECTOR_OF; }

// Those with a U compare integers as unsigned, and hold of floats if either is NaN. So does NE; the others do not.
// clang-format off
#define CONDITIONS(X) \
    X(EQ, "eq") X(NE, "ne") X(LT, "lt") X(LE, "le") X(GT, "gt") X(GE, "ge") \
    X(ULT, "ult") X(ULE, "ule") X(UGT, "ugt") X(UGE, "uge")
// clang-format on

#define AS_CONDITION(name, text) CONDITION_##name,
typedef enum Condition { CONDITIONS(AS_CONDITION) CONDITION_COUNT } Condition;
#undef AS_CONDITION

const char *opcode_name(Opcode op);
int opcode_source_count(Opcode op);
typedef struct OpcodeInfo {
    const char *name;
    int source_count;
    uint32_t effects;
} OpcodeInfo;

extern const OpcodeInfo opcode_infos[OPCODE_COUNT];
static inline uint32_t opcode_effects(Opcode op) { return opcode_infos[op].effects; }
const char *condition_name(Condition condition);
Condition condition_negated(Condition condition, bool of_floats);
// The condition that says the same of the sources in the other order.
Condition condition_swapped(Condition condition);
