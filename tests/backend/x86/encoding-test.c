// Zydis must read each encoding back as the instruction that was asked for.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <Zydis/Zydis.h>
#include <cmocka.h>
#include <string.h>

#include "backend/x86/encoding.h"
#include "ir/lanes.h"

// Each word of `shapes` is a list of operands: r is an integer register, x an xmm register, m memory, i an immediate
// of the instruction's size, c a count, and = the first operand again, which only VEX spells out.
typedef struct Case {
    Mnemonic mnemonic;
    uint32_t sizes;    // Their sum.
    const char *names; // With or without a leading v. Where sizes differ: one for each, smallest first.
    const char *shapes;
    bool needs_vex;
} Case;

#define PAIRS "rr rm mr ri mi"
#define SCALAR "x=x x=m"

static const Case cases[] = {
    {X86_RET, 4, "ret", "", false},
    {X86_LEAVE, 4, "leave", "", false},
    {X86_UD2, 4, "ud2", "", false},
    {X86_CDQ, 12, "cdq cqo", "", false},
    {X86_ADD, 15, "add", PAIRS, false},
    {X86_OR, 15, "or", PAIRS, false},
    {X86_AND, 15, "and", PAIRS, false},
    {X86_SUB, 15, "sub", PAIRS, false},
    {X86_XOR, 15, "xor", PAIRS, false},
    {X86_CMP, 15, "cmp", PAIRS, false},
    {X86_LOCK_OR, 4, "or", "mi", false},
    {X86_MOV, 15, "mov", PAIRS, false},
    {X86_TEST, 15, "test", "rr mr ri mi", false},
    {X86_NOT, 12, "not", "r m", false},
    {X86_NEG, 12, "neg", "r m", false},
    {X86_MUL_WIDE, 12, "mul", "r m", false},
    {X86_IMUL_WIDE, 12, "imul", "r m", false},
    {X86_DIV, 12, "div", "r m", false},
    {X86_IDIV, 12, "idiv", "r m", false},
    {X86_ROL, 12, "rol", "r rc mc", false},
    {X86_SHL, 12, "shl", "r rc mc", false},
    {X86_SHR, 12, "shr", "r rc mc", false},
    {X86_SAR, 12, "sar", "r rc mc", false},
    {X86_LEA, 12, "lea", "rm", false},
    {X86_IMUL, 12, "imul", "rr rm", false},
    {X86_CMOV, 12, "cmovnle", "rr rm", false},
    {X86_MOVZX_BYTE, 4, "movzx", "rr rm", false},
    {X86_MOVSX_BYTE, 4, "movsx", "rr rm", false},
    {X86_MOVZX_WORD, 4, "movzx", "rr rm", false},
    {X86_MOVSX_WORD, 4, "movsx", "rr rm", false},
    {X86_MOVSXD, 8, "movsxd", "rr rm", false},
    {X86_POPCNT, 12, "popcnt", "rr rm", false},
    {X86_TZCNT, 12, "tzcnt", "rr rm", false},
    {X86_LZCNT, 12, "lzcnt", "rr rm", false},
    {X86_XCHG, 15, "xchg", "rr mr", false},
    {X86_LOCK_XADD, 15, "xadd", "mr", false},
    {X86_LOCK_CMPXCHG, 15, "cmpxchg", "mr", false},
    {X86_BT, 12, "bt", "rr", false},
    {X86_IMUL_IMMEDIATE, 12, "imul", "rri rmi", false},
    {X86_BSWAP, 12, "bswap", "r", false},
    {X86_PUSH, 4, "push", "r", false},
    {X86_POP, 4, "pop", "r", false},
    {X86_SET, 4, "setnle", "r m", false},
    {X86_CALL, 8, "call", "r m", false},
    {X86_JMP, 8, "jmp", "r m", false},
    {X86_PREFETCHNTA, 4, "prefetchnta", "m", false},
    {X86_PREFETCHT0, 4, "prefetcht0", "m", false},
    {X86_PREFETCHT1, 4, "prefetcht1", "m", false},
    {X86_PREFETCHT2, 4, "prefetcht2", "m", false},
    {X86_CRC32, 15, "crc32", "rr rm", false},
    {X86_BEXTR, 12, "bextr", "rrr rmr", true},
    {X86_BZHI, 12, "bzhi", "rrr rmr", true},
    {X86_PDEP, 12, "pdep", "rrr rrm", true},
    {X86_PEXT, 12, "pext", "rrr rrm", true},
    {X86_BLSR, 12, "blsr", "rr rm", true},
    {X86_BLSMSK, 12, "blsmsk", "rr rm", true},
    {X86_BLSI, 12, "blsi", "rr rm", true},
    {X86_SHLX, 12, "shlx", "rrr rmr", true},
    {X86_SHRX, 12, "shrx", "rrr rmr", true},
    {X86_SARX, 12, "sarx", "rrr rmr", true},
    {X86_RORX, 12, "rorx", "rrc rmc", true},
    {X86_ANDN, 12, "andn", "rrr rrm", true},
    {X86_FLOAT_SQRT, 12, "sqrtss sqrtsd", SCALAR, false},
    {X86_FLOAT_ADD, 12, "addss addsd", SCALAR, false},
    {X86_FLOAT_MUL, 12, "mulss mulsd", SCALAR, false},
    {X86_FLOAT_RESIZE, 12, "cvtss2sd cvtsd2ss", SCALAR, false},
    {X86_FLOAT_SUB, 12, "subss subsd", SCALAR, false},
    {X86_FLOAT_MIN, 12, "minss minsd", SCALAR, false},
    {X86_FLOAT_DIV, 12, "divss divsd", SCALAR, false},
    {X86_FLOAT_MAX, 12, "maxss maxsd", SCALAR, false},
    {X86_FLOAT_ADD, 12, "addss addsd", "xxx xxm", true},
    {X86_ANDPS, 12, "andps", SCALAR, false},
    {X86_XORPS, 12, "xorps", SCALAR, false},
    {X86_CVTSI2SS, 12, "cvtsi2ss", "x=r x=m", false},
    {X86_CVTSI2SD, 12, "cvtsi2sd", "x=r x=m", false},
    {X86_CVTTSS2SI, 12, "cvttss2si", "rx rm", false},
    {X86_CVTTSD2SI, 12, "cvttsd2si", "rx rm", false},
    {X86_MOVD_TO_FLOAT, 12, "movd movq", "xr xm", false},
    {X86_MOVD_FROM_FLOAT, 12, "movd movq", "rx", false},
    {X86_FLOAT_COMPARE, 12, "ucomiss ucomisd", "xx xm", false},
    {X86_FLOAT_MOVE, 28, "movss movsd movups", "xm mx", false},
    {X86_FLOAT_MOVE, 28, "movaps", "xx", false},
    {X86_ROUND_NEAREST, 12, "roundss roundsd", "xxx xxm", true},
    {X86_ROUND_DOWN, 12, "roundss roundsd", "xxx", true},
    {X86_ROUND_UP, 12, "roundss roundsd", "xxx", true},
    {X86_ROUND_TO_ZERO, 12, "roundss roundsd", "xxx", true},
    {X86_FMADD231, 12, "fmadd231ss fmadd231sd", "xxx xxm", true},
    {X86_FLOAT_MOVE, 32, "movups", "xm mx", true},
    {X86_VZEROUPPER, 16, "zeroupper", "", true},
    {X86_VPBROADCASTB, 48, "pbroadcastb", "xx xm", true},
    {X86_VPBROADCASTW, 48, "pbroadcastw", "xx", true},
    {X86_VPBROADCASTD, 48, "pbroadcastd", "xx", true},
    {X86_VPBROADCASTQ, 48, "pbroadcastq", "xx", true},
    {X86_VPEXTRB, 16, "pextrb", "rxc", true},
    {X86_VPEXTRW, 16, "pextrw", "rxc", true},
    {X86_VPEXTRD, 16, "pextrd", "rxc", true},
    {X86_VPEXTRQ, 16, "pextrq", "rxc", true},
    {X86_VEXTRACTI128, 32, "extracti128", "xxc", true},
    {X86_VPINSRB, 16, "pinsrb", "xxrc xxmc", true},
    {X86_VPINSRW, 16, "pinsrw", "xxrc", true},
    {X86_VPINSRD, 16, "pinsrd", "xxrc", true},
    {X86_VPINSRQ, 16, "pinsrq", "xxrc", true},
    {X86_VMOVHPD, 16, "movhpd", "xxm", true},
    {X86_VINSERTPS, 16, "insertps", "xxxc", true},
    {X86_VINSERTI128, 32, "inserti128", "xxxc", true},
};

static const int64_t numbers[] = {0, 1, -1, 127, 128, -128, -129, 255, 32767, INT32_MAX, INT32_MIN};

// Among them, the variants have each pair of registers in any two operands, and each base with each index.
enum { VARIANT_COUNT = 16 * 17 * 17 };

static Operand make_operand(char shape, uint32_t position, uint32_t variant) {
    uint32_t number = (position ? variant / (position == 1 ? 16 : 16 * 17) : variant) % 16;
    int64_t value = numbers[variant % COUNT_OF(numbers)];
    switch (shape) {
    case 'r': return in_register(RAX + number);
    case 'x': return in_register(XMM0 + number);
    case '=': return in_register(XMM0 + variant % 16);
    case 'i': return immediate(value);
    case 'c': return immediate(variant % 31);
    default: break;
    }
    Register base = variant / 16 % 17 == 16 ? NO_REGISTER : RAX + variant / 16 % 17;
    Register index = variant / (16 * 17) == 16 ? NO_REGISTER : RAX + variant / (16 * 17);
    if (index == RSP) return (Operand){.kind = OPERAND_MEMORY, .anchor = ANCHOR_SYMBOL};
    return memory_indexed(base, index, 1U << variant / 3 % 4, (int32_t)value);
}

static Register register_from(ZydisRegister reg) {
    if (reg == ZYDIS_REGISTER_NONE || reg == ZYDIS_REGISTER_RIP) return NO_REGISTER;
    ZydisRegisterClass kind = ZydisRegisterGetClass(reg);
    if (kind == ZYDIS_REGCLASS_XMM || kind == ZYDIS_REGCLASS_YMM) return XMM0 + (Register)ZydisRegisterGetId(reg);
    assert_false(reg >= ZYDIS_REGISTER_AH && reg <= ZYDIS_REGISTER_BH);
    return RAX + (Register)ZydisRegisterGetId(ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg));
}

static void check_operand(Operand asked, const ZydisDecodedOperand *read, uint32_t size) {
    if (asked.kind == OPERAND_REGISTER) {
        assert_int_equal(read->type, ZYDIS_OPERAND_TYPE_REGISTER);
        assert_int_equal(register_from(read->reg.value), asked.base);
    } else if (asked.kind == OPERAND_IMMEDIATE) {
        assert_int_equal(read->type, ZYDIS_OPERAND_TYPE_IMMEDIATE);
        uint32_t spare_bits = size < 8 ? 64 - 8 * size : 0;
        assert_int_equal(read->imm.value.u << spare_bits, (uint64_t)asked.immediate << spare_bits);
    } else {
        assert_int_equal(read->type, ZYDIS_OPERAND_TYPE_MEMORY);
        assert_int_equal(read->mem.base == ZYDIS_REGISTER_RIP, asked.anchor == ANCHOR_SYMBOL);
        assert_int_equal(register_from(read->mem.base), asked.base);
        assert_int_equal(register_from(read->mem.index), asked.index);
        if (asked.index) assert_int_equal(read->mem.scale, asked.scale);
        assert_int_equal(read->mem.disp.value, asked.offset);
    }
}

static ZydisDisassembledInstruction decode(const Encoding *encoding) {
    ZydisDisassembledInstruction read;
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    assert_true(
        ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, encoding->bytes, encoding->length, &read.info, read.operands)));
    assert_int_equal(read.info.length, encoding->length);
    return read;
}

// Whether the size of the instruction is the width of its operation, as Zydis sees it.
static bool has_plain_width(const X86Instruction *instruction) {
    Form form = mnemonic_form(instruction->mnemonic);
    if (instruction->mnemonic == X86_MOV && instruction->operands[1].kind == OPERAND_IMMEDIATE)
        return instruction->size < 8 || instruction->operands[0].kind == OPERAND_MEMORY ||
               instruction->operands[1].immediate < 0;
    return (form > FORM_BARE && form < FORM_IN_OPCODE) || form == FORM_INDIRECT ||
           (form >= FORM_BMI_SHIFT && form <= FORM_BMI) || (form >= FORM_FROM_INTEGER && form <= FORM_CROSS_STORE);
}

static void check_instruction(const X86Instruction *instruction, const char *name, const char *shape, bool has_vex) {
    Encoding encoding = x86_encode(instruction, has_vex);
    ZydisDisassembledInstruction read = decode(&encoding);
    const char *read_name = ZydisMnemonicGetString(read.info.mnemonic);
    if (mnemonic_form(instruction->mnemonic) >= FORM_SCALAR && has_vex) assert_int_equal(*read_name++, 'v');
    assert_int_equal(strlen(read_name), strcspn(name, " _"));
    if (instruction->size >= 16 && has_vex) assert_int_equal(read.info.avx.vector_length, 8 * instruction->size);
    assert_memory_equal(read_name, name, strlen(read_name));
    if (has_plain_width(instruction)) assert_int_equal(read.info.operand_width, 8 * instruction->size);
    bool is_locked = instruction->mnemonic == X86_LOCK_OR || instruction->mnemonic == X86_LOCK_XADD ||
                     instruction->mnemonic == X86_LOCK_CMPXCHG;
    assert_int_equal((read.info.attributes & ZYDIS_ATTRIB_HAS_LOCK) != 0, is_locked);
    const ZydisDecodedOperand *operand = read.operands;
    for (uint32_t i = 0; i < strcspn(shape, " "); i++) {
        if (shape[i] != '=' || has_vex) check_operand(instruction->operands[i], operand++, instruction->size);
        if (instruction->operands[i].anchor) assert_int_equal(encoding.relative_offset, read.info.raw.disp.offset);
    }
}

static const char *next_word(const char *words) { return strchr(words, ' ') ? strchr(words, ' ') + 1 : NULL; }

static void check_shape(const Case *tested, uint32_t size, const char *name, const char *shape) {
    uint32_t count = (uint32_t)strcspn(shape, " ");
    bool has_memory = memchr(shape, 'm', count);
    for (uint32_t variant = 0; variant < (has_memory || count == 3 ? VARIANT_COUNT : 16 * 16); variant++) {
        X86Instruction instruction = {.mnemonic = tested->mnemonic, .size = size, .test = IF_GREATER};
        for (uint32_t i = 0; i < count; i++) instruction.operands[i] = make_operand(shape[i], i, variant);
        if (!tested->needs_vex) check_instruction(&instruction, name, shape, false);
        if (mnemonic_form(tested->mnemonic) >= FORM_BMI_SHIFT) check_instruction(&instruction, name, shape, true);
    }
}

static void encodes_every_form_with_every_register(void **state) {
    (void)state;
    bool is_tested[MNEMONIC_COUNT] = {[X86_VERBATIM] = true}; // The kernels' tests run each of those.
    for (const Case *tested = cases; tested < cases + COUNT_OF(cases); tested++) {
        is_tested[tested->mnemonic] = true;
        const char *name = tested->names;
        for (uint32_t size = 1; size <= 32; size *= 2) {
            if (!(tested->sizes & size)) continue;
            for (const char *shape = tested->shapes; shape; shape = next_word(shape))
                check_shape(tested, size, name, shape);
            if (next_word(name)) name = next_word(name);
        }
    }
    for (Mnemonic mnemonic = 0; mnemonic < vector_mnemonic(FIRST_VECTOR_OPCODE); mnemonic++)
        assert_true(is_tested[mnemonic]);
}

static void encodes_each_vector_opcode_as_its_name_says(void **state) {
    (void)state;
    static const char *const shapes[SHAPE_COUNT] = {[SHAPE_UNARY] = "xx xm",
                                                    [SHAPE_CONVERT] = "xx xm",
                                                    [SHAPE_UNARY_BYTE] = "xxc xmc",
                                                    [SHAPE_SHIFT] = "xxc",
                                                    [SHAPE_PAIR] = "xxx xxm",
                                                    [SHAPE_COMMUTING] = "xxx xxm",
                                                    [SHAPE_COUNTED] = "xxx xxm",
                                                    [SHAPE_PAIR_BYTE] = "xxxc xxmc",
                                                    [SHAPE_BLEND] = "xxxx xxmx",
                                                    [SHAPE_FUSED] = "xxx xxm",
                                                    [SHAPE_FUSED_SCALAR] = "xxx xxm",
                                                    [SHAPE_MASK] = "rx",
                                                    [SHAPE_TEST] = "xx xm",
                                                    [SHAPE_MASK_LOAD] = "xxm",
                                                    [SHAPE_MASK_STORE] = "mxx",
                                                    [SHAPE_MASK_MOVE] = "xx",
                                                    [SHAPE_STREAM] = "mx"};
    for (Opcode op = FIRST_VECTOR_OPCODE; op < OPCODE_COUNT; op++) {
        VectorOpcode info = vector_opcode(op);
        bool crosses_halves = info.operation >= VECTOR_PERMUTE_HALVES && info.operation <= VECTOR_PERMUTE_EIGHTHS;
        for (const char *shape = shapes[info.shape]; shape; shape = next_word(shape)) {
            for (uint32_t variant = 0; variant < VARIANT_COUNT; variant += 97) {
                X86Instruction instruction = {.mnemonic = vector_mnemonic(op), .size = crosses_halves ? 32 : 16};
                for (uint32_t i = 0; i < strcspn(shape, " "); i++)
                    instruction.operands[i] = make_operand(shape[i], i, variant + i / 3);
                check_instruction(&instruction, opcode_name(op) + 1, shape, true);
            }
        }
    }
}

static void loads_a_constant_in_the_fewest_bytes(void **state) {
    (void)state;
    static const struct {
        int64_t value;
        uint32_t length;
    } loads[] = {{1, 5}, {UINT32_MAX, 5}, {-1, 7}, {INT32_MIN, 7}, {(int64_t)UINT32_MAX + 1, 10}, {INT64_MIN, 10}};
    for (uint32_t i = 0; i < COUNT_OF(loads); i++) {
        Encoding encoding =
            x86_encode(&(X86Instruction){X86_MOV, 8, ALWAYS, {in_register(RCX), immediate(loads[i].value)}}, false);
        ZydisDisassembledInstruction read = decode(&encoding);
        uint64_t value = read.operands[1].imm.value.u;
        assert_int_equal(read.info.operand_width == 32 ? (uint32_t)value : value, loads[i].value);
        assert_int_equal(encoding.length, loads[i].length);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(encodes_every_form_with_every_register),
        cmocka_unit_test(encodes_each_vector_opcode_as_its_name_says),
        cmocka_unit_test(loads_a_constant_in_the_fewest_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
