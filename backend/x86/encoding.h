// The registers and encodings of the x86-64 instructions that pencil uses.
#pragma once

#include "backend/codegen/operand.h"
#include "ir/vector-opcodes.h"

// clang-format off
enum { // The low four bits are the number in the encoding.
    RAX = 16, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15,
    XMM0,
};
// clang-format on
_Static_assert(XMM0 + 16 <= FIRST_VARIABLE, "no register has the number of a variable");

#define CALLEE_SAVED (ONLY(RBX) | ONLY(R12) | ONLY(R13) | ONLY(R14))
#define INTEGER_REGISTERS (((RegisterSet)0xffff << RAX) & ~(ONLY(RSP) | ONLY(RBP) | ONLY(R15)))
#define FLOAT_REGISTERS ((RegisterSet)0xffff << XMM0)
#define CALLER_SAVED ((INTEGER_REGISTERS | FLOAT_REGISTERS) & ~CALLEE_SAVED)

static inline bool fits_int8(int64_t value) { return value == (int8_t)value; }
static inline bool fits_int32(int64_t value) { return value == (int32_t)value; }

// Tests of the flags, numbered as in the encoding.
typedef enum FlagTest {
    IF_OVERFLOW,
    IF_NO_OVERFLOW,
    IF_BELOW,
    IF_ABOVE_OR_EQUAL,
    IF_EQUAL,
    IF_NOT_EQUAL,
    IF_BELOW_OR_EQUAL,
    IF_ABOVE,
    IF_SIGN,
    IF_NO_SIGN,
    IF_PARITY,
    IF_NO_PARITY,
    IF_LESS,
    IF_GREATER_OR_EQUAL,
    IF_LESS_OR_EQUAL,
    IF_GREATER,
    IF_FLOATS_EQUAL, // These two also test parity, so they take two instructions.
    IF_FLOATS_DIFFER,
    ALWAYS,
} FlagTest;

static inline FlagTest flag_test_negated(FlagTest test) { return (FlagTest)(test ^ 1U); }

// The operands that an instruction takes, in Intel's order. "Either" is a register or memory.
typedef enum Form {
    FORM_BARE,
    FORM_ARITHMETIC, // either, register or immediate; or register, memory
    FORM_MOVE,       // Likewise.
    FORM_TEST,       // either, register or immediate
    FORM_UNARY,      // either
    FORM_SHIFT,      // either, immediate; or either alone, to shift by cl
    FORM_LOAD,       // register, either
    FORM_LOAD_BYTE,  // Likewise.
    FORM_STORE,      // either, register
    FORM_MULTIPLY,   // register, either, immediate
    FORM_IN_OPCODE,  // register
    FORM_SET,        // either
    FORM_INDIRECT,   // either
    FORM_HINT,       // memory
    FORM_CRC,        // register, either. The size is the source's.
    FORM_BMI_SHIFT,  // register, either, register
    FORM_BMI_ROTATE, // register, either, immediate
    FORM_BMI_UNARY,  // register, either
    FORM_BMI,        // register, register, either
    // Without VEX, the first two operands of the next three forms are one register.
    FORM_SCALAR,        // xmm, xmm, either
    FORM_PACKED,        // xmm, xmm, either
    FORM_FROM_INTEGER,  // xmm, xmm, either. The size is the integer's, as in the next two.
    FORM_CROSS_LOAD,    // register, either: one is an integer and one a float
    FORM_CROSS_STORE,   // either, xmm
    FORM_FLOAT_COMPARE, // xmm, either
    FORM_FLOAT_MOVE,    // xmm, either; or memory, xmm. The size may be 16 or 32.
    FORM_ROUND,         // xmm, xmm, either. VEX only, like the next.
    FORM_FUSED,         // xmm, xmm, either
    // The size of these is 16 or 32. Each may end with an immediate, and the pair with a mask.
    FORM_VECTOR_LOAD,  // register, either
    FORM_VECTOR_MASK,  // register, register
    FORM_VECTOR_PAIR,  // register, register, either
    FORM_VECTOR_FUSED, // Likewise, and the first is read too.
    FORM_VECTOR_SHIFT, // register, register
    FORM_VECTOR_STORE, // either, register; or memory, mask, register
} Form;

// Columns: name, form, prefix, opcode with its escape bytes, extension (the ModRM digit, the rounding mode, or WIDE
// for VEX.W). Those of VECTOR_OPCODES follow, in its order.
#define MNEMONICS(X)                                                      \
    X(RET, BARE, 0, 0xc3, 0)                                              \
    X(LEAVE, BARE, 0, 0xc9, 0)                                            \
    X(CDQ, BARE, 0, 0x99, 0)                                              \
    X(UD2, BARE, 0, 0x0f0b, 0)                                            \
    X(VERBATIM, BARE, 0, 0, 0) /* `size` bytes, from an immediate. */     \
    X(ADD, ARITHMETIC, 0, 0x01, 0)                                        \
    X(OR, ARITHMETIC, 0, 0x09, 1)                                         \
    X(AND, ARITHMETIC, 0, 0x21, 4)                                        \
    X(SUB, ARITHMETIC, 0, 0x29, 5)                                        \
    X(XOR, ARITHMETIC, 0, 0x31, 6)                                        \
    X(CMP, ARITHMETIC, 0, 0x39, 7)                                        \
    X(LOCK_OR, ARITHMETIC, 0xf0, 0x09, 1)                                 \
    X(MOV, MOVE, 0, 0x89, 0)                                              \
    X(TEST, TEST, 0, 0x85, 0)                                             \
    X(NOT, UNARY, 0, 0xf7, 2)                                             \
    X(NEG, UNARY, 0, 0xf7, 3)                                             \
    X(MUL_WIDE, UNARY, 0, 0xf7, 4)                                        \
    X(IMUL_WIDE, UNARY, 0, 0xf7, 5)                                       \
    X(DIV, UNARY, 0, 0xf7, 6)                                             \
    X(IDIV, UNARY, 0, 0xf7, 7)                                            \
    X(ROL, SHIFT, 0, 0xc1, 0)                                             \
    X(SHL, SHIFT, 0, 0xc1, 4)                                             \
    X(SHR, SHIFT, 0, 0xc1, 5)                                             \
    X(SAR, SHIFT, 0, 0xc1, 7)                                             \
    X(LEA, LOAD, 0, 0x8d, 0)                                              \
    X(IMUL, LOAD, 0, 0x0faf, 0)                                           \
    X(CMOV, LOAD, 0, 0x0f40, 0)                                           \
    X(MOVZX_BYTE, LOAD_BYTE, 0, 0x0fb6, 0)                                \
    X(MOVSX_BYTE, LOAD_BYTE, 0, 0x0fbe, 0)                                \
    X(MOVZX_WORD, LOAD, 0, 0x0fb7, 0)                                     \
    X(MOVSX_WORD, LOAD, 0, 0x0fbf, 0)                                     \
    X(MOVSXD, LOAD, 0, 0x63, 0)                                           \
    X(POPCNT, LOAD, 0xf3, 0x0fb8, 0)                                      \
    X(TZCNT, LOAD, 0xf3, 0x0fbc, 0)                                       \
    X(LZCNT, LOAD, 0xf3, 0x0fbd, 0)                                       \
    X(XCHG, STORE, 0, 0x87, 0)                                            \
    X(LOCK_XADD, STORE, 0xf0, 0x0fc1, 0)                                  \
    X(LOCK_CMPXCHG, STORE, 0xf0, 0x0fb1, 0)                               \
    X(BT, STORE, 0, 0x0fa3, 0)                                            \
    X(IMUL_IMMEDIATE, MULTIPLY, 0, 0x69, 0)                               \
    X(BSWAP, IN_OPCODE, 0, 0x0fc8, 0)                                     \
    X(PUSH, IN_OPCODE, 0, 0x50, 0)                                        \
    X(POP, IN_OPCODE, 0, 0x58, 0)                                         \
    X(SET, SET, 0, 0x0f90, 0)                                             \
    X(CALL, INDIRECT, 0, 0xff, 2)                                         \
    X(JMP, INDIRECT, 0, 0xff, 4)                                          \
    X(PREFETCHNTA, HINT, 0, 0x0f18, 0)                                    \
    X(PREFETCHT0, HINT, 0, 0x0f18, 1)                                     \
    X(PREFETCHT1, HINT, 0, 0x0f18, 2)                                     \
    X(PREFETCHT2, HINT, 0, 0x0f18, 3)                                     \
    X(CRC32, CRC, 0xf2, 0x0f38f1, 0)                                      \
    X(BEXTR, BMI_SHIFT, 0, 0x0f38f7, 0)                                   \
    X(BZHI, BMI_SHIFT, 0, 0x0f38f5, 0)                                    \
    X(SHLX, BMI_SHIFT, 0x66, 0x0f38f7, 0)                                 \
    X(SHRX, BMI_SHIFT, 0xf2, 0x0f38f7, 0)                                 \
    X(SARX, BMI_SHIFT, 0xf3, 0x0f38f7, 0)                                 \
    X(RORX, BMI_ROTATE, 0xf2, 0x0f3af0, 0)                                \
    X(ANDN, BMI, 0, 0x0f38f2, 0)                                          \
    X(PDEP, BMI, 0xf2, 0x0f38f5, 0)                                       \
    X(PEXT, BMI, 0xf3, 0x0f38f5, 0)                                       \
    X(BLSR, BMI_UNARY, 0, 0x0f38f3, 1)                                    \
    X(BLSMSK, BMI_UNARY, 0, 0x0f38f3, 2)                                  \
    X(BLSI, BMI_UNARY, 0, 0x0f38f3, 3)                                    \
    X(FLOAT_SQRT, SCALAR, 0, 0x0f51, 0)                                   \
    X(FLOAT_ADD, SCALAR, 0, 0x0f58, 0)                                    \
    X(FLOAT_MUL, SCALAR, 0, 0x0f59, 0)                                    \
    X(FLOAT_RESIZE, SCALAR, 0, 0x0f5a, 0) /* The size is the source's. */ \
    X(FLOAT_SUB, SCALAR, 0, 0x0f5c, 0)                                    \
    X(FLOAT_MIN, SCALAR, 0, 0x0f5d, 0)                                    \
    X(FLOAT_DIV, SCALAR, 0, 0x0f5e, 0)                                    \
    X(FLOAT_MAX, SCALAR, 0, 0x0f5f, 0)                                    \
    X(ANDPS, PACKED, 0, 0x0f54, 0)                                        \
    X(XORPS, PACKED, 0, 0x0f57, 0)                                        \
    X(CVTSI2SS, FROM_INTEGER, 0xf3, 0x0f2a, 0)                            \
    X(CVTSI2SD, FROM_INTEGER, 0xf2, 0x0f2a, 0)                            \
    X(CVTTSS2SI, CROSS_LOAD, 0xf3, 0x0f2c, 0)                             \
    X(CVTTSD2SI, CROSS_LOAD, 0xf2, 0x0f2c, 0)                             \
    X(MOVD_TO_FLOAT, CROSS_LOAD, 0x66, 0x0f6e, 0)                         \
    X(MOVD_FROM_FLOAT, CROSS_STORE, 0x66, 0x0f7e, 0)                      \
    X(FLOAT_COMPARE, FLOAT_COMPARE, 0, 0x0f2e, 0)                         \
    X(FLOAT_MOVE, FLOAT_MOVE, 0, 0x0f10, 0)                               \
    X(ROUND_NEAREST, ROUND, 0x66, 0x0f3a0a, 8)                            \
    X(ROUND_DOWN, ROUND, 0x66, 0x0f3a0a, 9)                               \
    X(ROUND_UP, ROUND, 0x66, 0x0f3a0a, 10)                                \
    X(ROUND_TO_ZERO, ROUND, 0x66, 0x0f3a0a, 11)                           \
    X(FMADD231, FUSED, 0x66, 0x0f38b9, 0)                                 \
    X(VZEROUPPER, VECTOR_LOAD, 0, 0x0f77, 0) /* It has no operands. */    \
    X(VPBROADCASTB, VECTOR_LOAD, 0x66, 0x0f3878, 0)                       \
    X(VPBROADCASTW, VECTOR_LOAD, 0x66, 0x0f3879, 0)                       \
    X(VPBROADCASTD, VECTOR_LOAD, 0x66, 0x0f3858, 0)                       \
    X(VPBROADCASTQ, VECTOR_LOAD, 0x66, 0x0f3859, 0)                       \
    X(VPEXTRB, VECTOR_STORE, 0x66, 0x0f3a14, 0)                           \
    X(VPEXTRW, VECTOR_STORE, 0x66, 0x0f3a15, 0)                           \
    X(VPEXTRD, VECTOR_STORE, 0x66, 0x0f3a16, 0)                           \
    X(VPEXTRQ, VECTOR_STORE, 0x66, 0x0f3a16, WIDE)                        \
    X(VEXTRACTI128, VECTOR_STORE, 0x66, 0x0f3a39, 0)                      \
    X(VPINSRB, VECTOR_PAIR, 0x66, 0x0f3a20, 0)                            \
    X(VPINSRW, VECTOR_PAIR, 0x66, 0x0fc4, 0)                              \
    X(VPINSRD, VECTOR_PAIR, 0x66, 0x0f3a22, 0)                            \
    X(VPINSRQ, VECTOR_PAIR, 0x66, 0x0f3a22, WIDE)                         \
    X(VMOVHPD, VECTOR_PAIR, 0x66, 0x0f16, 0) /* From memory only. */      \
    X(VINSERTPS, VECTOR_PAIR, 0x66, 0x0f3a21, 0)                          \
    X(VINSERTI128, VECTOR_PAIR, 0x66, 0x0f3a38, 0)

#define AS_MNEMONIC(name, ...) X86_##name,
typedef enum Mnemonic { MNEMONICS(AS_MNEMONIC) VECTOR_OPCODES(AS_MNEMONIC) MNEMONIC_COUNT } Mnemonic;
#undef AS_MNEMONIC

static inline Mnemonic vector_mnemonic(Opcode op) { return (Mnemonic)(MNEMONIC_COUNT - (OPCODE_COUNT - op)); }

Form mnemonic_form(Mnemonic mnemonic);

typedef struct X86Instruction {
    Mnemonic mnemonic;
    uint32_t size; // In bytes. Push and pop take 4, their default.
    FlagTest test; // Of cmov and set.
    Operand operands[4];
} X86Instruction;

typedef struct Encoding {
    uint8_t bytes[15];
    uint8_t length;
    uint8_t relative_offset; // Where the zeroed displacement of an operand relative to rip is, or zero.
} Encoding;

Encoding x86_encode(const X86Instruction *instruction, bool has_vex);
