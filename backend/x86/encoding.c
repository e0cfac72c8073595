// Encodes one instruction, as in volume 2, chapter 2 of Intel's manual.
#include "backend/x86/encoding.h"

#include <assert.h>

#include "backend/x86/vector-encodings.h"

typedef struct MnemonicInfo {
    Form form;
    uint8_t prefix;
    uint32_t opcode;
    uint8_t extension;
} MnemonicInfo;

enum { WIDE = 8 };

// The form of each VectorShape.
enum {
    FORM_OF_UNARY = FORM_VECTOR_LOAD,
    FORM_OF_CONVERT = FORM_VECTOR_LOAD,
    FORM_OF_UNARY_BYTE = FORM_VECTOR_LOAD,
    FORM_OF_SHIFT = FORM_VECTOR_SHIFT,
    FORM_OF_PAIR = FORM_VECTOR_PAIR,
    FORM_OF_COMMUTING = FORM_VECTOR_PAIR,
    FORM_OF_COUNTED = FORM_VECTOR_PAIR,
    FORM_OF_PAIR_BYTE = FORM_VECTOR_PAIR,
    FORM_OF_BLEND = FORM_VECTOR_PAIR,
    FORM_OF_FUSED = FORM_VECTOR_FUSED,
    FORM_OF_FUSED_SCALAR = FORM_VECTOR_FUSED,
    FORM_OF_MASK = FORM_VECTOR_MASK,
    FORM_OF_TEST = FORM_VECTOR_LOAD,
    FORM_OF_MASK_LOAD = FORM_VECTOR_PAIR,
    FORM_OF_MASK_STORE = FORM_VECTOR_STORE,
    FORM_OF_MASK_MOVE = FORM_VECTOR_MASK,
    FORM_OF_STREAM = FORM_VECTOR_STORE,
};

// The form of each opcode on vectors.
#define AS_FORM(name, text, operation, lanes, shape) FORM_OF_##name = FORM_OF_##shape,
enum { VECTOR_OPCODES(AS_FORM) };

// An opcode that had two rows would be declared twice here.
#define AS_ROW(name, ...) ROW_OF_##name,
enum { VECTOR_ENCODINGS(AS_ROW) VECTOR_ROW_COUNT };
_Static_assert(VECTOR_ROW_COUNT == OPCODE_COUNT - FIRST_VECTOR_OPCODE, "each opcode on vectors has its encoding");

#define AS_INFO(name, form, prefix, opcode, extension) {FORM_##form, prefix, opcode, extension},
#define AS_VECTOR_INFO(name, ...) [X86_##name] = {(Form)FORM_OF_##name, __VA_ARGS__},
static const MnemonicInfo mnemonics[MNEMONIC_COUNT] = {MNEMONICS(AS_INFO) VECTOR_ENCODINGS(AS_VECTOR_INFO)};

Form mnemonic_form(Mnemonic mnemonic) { return mnemonics[mnemonic].form; }

// The fields of an encoding. Register fields hold a Register, or a ModRM digit.
typedef struct Fields {
    bool is_vex, is_256_bit, is_wide, is_16_bit, needs_rex;
    uint8_t prefix;
    uint32_t opcode;
    Register reg, second_source, in_opcode;
    const Operand *either;
    uint32_t immediate_size;
    int64_t immediate;
} Fields;

static uint32_t low_bits(Register reg) { return reg & 7; }
static uint32_t high_bit(Register reg) { return reg >> 3 & 1; }

static void put(Encoding *encoding, uint64_t value, uint32_t size) {
    for (uint32_t i = 0; i < size; i++) encoding->bytes[encoding->length++] = (uint8_t)(value >> 8 * i);
}

static void put_modrm(Encoding *encoding, Register reg, const Operand *either) {
    enum { HAS_SIB = 4, NO_INDEX = 4, NO_BASE = 5 };
    uint32_t middle = low_bits(reg) << 3;
    if (either->kind == OPERAND_REGISTER) {
        put(encoding, 0xc0 | middle | low_bits(either->base), 1);
        return;
    }
    if (either->anchor == ANCHOR_SYMBOL || either->anchor == ANCHOR_LABEL) {
        put(encoding, middle | NO_BASE, 1);
        encoding->relative_offset = encoding->length;
        put(encoding, 0, 4);
        return;
    }
    assert(either->anchor == ANCHOR_NONE && either->index != RSP);
    uint32_t base = either->base ? low_bits(either->base) : NO_BASE;
    uint32_t offset_size = 4;
    uint32_t mode = 0;
    if (either->base) {
        if (fits_int8(either->offset)) offset_size = either->offset || base == NO_BASE;
        mode = offset_size == 4 ? 2 : offset_size;
    }
    if (either->index || !either->base || base == HAS_SIB) {
        uint32_t scale = either->index ? (uint32_t)__builtin_ctz(either->scale) : 0;
        put(encoding, mode << 6 | middle | HAS_SIB, 1);
        put(encoding, scale << 6 | (either->index ? low_bits(either->index) : NO_INDEX) << 3 | base, 1);
    } else {
        put(encoding, mode << 6 | middle | base, 1);
    }
    put(encoding, (uint64_t)either->offset, offset_size);
}

static void put_vex(Encoding *encoding, const Fields *fields, uint32_t extensions) {
    uint32_t escape = fields->opcode >> 8;
    uint32_t map = 1 + (escape == 0x0f38) + 2 * (escape == 0x0f3a);
    uint32_t prefix = (fields->prefix == 0x66) + 2 * (fields->prefix == 0xf3) + 3 * (fields->prefix == 0xf2);
    uint32_t tail = (~fields->second_source & 15) << 3 | (uint32_t)fields->is_256_bit << 2 | prefix;
    if (map == 1 && !fields->is_wide && !(extensions & 3)) {
        put(encoding, 0xc5, 1);
        put(encoding, (~extensions & 4) << 5 | tail, 1);
    } else {
        put(encoding, 0xc4, 1);
        put(encoding, (~extensions & 7) << 5 | map, 1);
        put(encoding, (uint32_t)fields->is_wide << 7 | tail, 1);
    }
}

static Encoding put_fields(const Fields *fields) {
    Encoding encoding = {0};
    uint32_t extensions = high_bit(fields->reg) << 2 | high_bit(fields->in_opcode);
    if (fields->either) extensions |= high_bit(fields->either->index) << 1 | high_bit(fields->either->base);
    if (fields->is_vex) {
        put_vex(&encoding, fields, extensions);
    } else {
        if (fields->is_16_bit) put(&encoding, 0x66, 1);
        if (fields->prefix) put(&encoding, fields->prefix, 1);
        if (extensions || fields->is_wide || fields->needs_rex)
            put(&encoding, 0x40 | (uint32_t)fields->is_wide << 3 | extensions, 1);
        if (fields->opcode >> 16) put(&encoding, fields->opcode >> 16, 1);
        if (fields->opcode >> 8) put(&encoding, fields->opcode >> 8, 1);
    }
    put(&encoding, fields->opcode + low_bits(fields->in_opcode), 1);
    if (fields->either) put_modrm(&encoding, fields->reg, fields->either);
    put(&encoding, (uint64_t)fields->immediate, fields->immediate_size);
    return encoding;
}

static void set_operands(Fields *fields, Register reg, const Operand *either) {
    fields->reg = reg;
    fields->either = either;
}

static void set_immediate(Fields *fields, int64_t value, uint32_t size) {
    fields->immediate = value;
    fields->immediate_size = size;
}

// Without a REX prefix, these numbers would mean ah, ch, dh and bh.
static bool byte_needs_rex(const Operand *operand) { return operand->kind == OPERAND_REGISTER && operand->base >= RSP; }

static void describe_move_immediate(Fields *fields, const Operand *to, int64_t value, uint32_t size) {
    bool is_unsigned_32 = size == 4 || (size == 8 && value == (uint32_t)value);
    if (to->kind == OPERAND_REGISTER && (is_unsigned_32 || (size == 8 && !fits_int32(value)))) {
        *fields = (Fields){.opcode = 0xb8, .in_opcode = to->base, .is_wide = !is_unsigned_32};
        set_immediate(fields, value, is_unsigned_32 ? 4 : 8);
        return;
    }
    fields->opcode = 0xc7;
    set_operands(fields, 0, to);
    set_immediate(fields, value, size < 4 ? size : 4);
}

static void describe_pair(Fields *fields, const MnemonicInfo *info, const Operand *operands, uint32_t size) {
    enum { TO_REGISTER = 2 };
    if (operands[1].kind == OPERAND_REGISTER) {
        set_operands(fields, operands[1].base, &operands[0]);
    } else if (operands[1].kind == OPERAND_MEMORY) {
        fields->opcode += TO_REGISTER;
        set_operands(fields, operands[0].base, &operands[1]);
    } else if (info->form == FORM_MOVE) {
        describe_move_immediate(fields, &operands[0], operands[1].immediate, size);
    } else {
        bool is_short = info->form == FORM_ARITHMETIC && size > 1 && fits_int8(operands[1].immediate);
        fields->opcode = info->form == FORM_TEST ? 0xf7 : 0x81 + 2 * is_short;
        set_operands(fields, info->extension, &operands[0]);
        set_immediate(fields, operands[1].immediate, size < 4 ? size : 4);
        if (is_short) fields->immediate_size = 1;
    }
}

static void describe_integer(Fields *fields, const MnemonicInfo *info, const X86Instruction *instruction) {
    const Operand *operands = instruction->operands;
    fields->is_wide = instruction->size == 8;
    fields->is_16_bit = instruction->size == 2;
    switch (info->form) {
    case FORM_ARITHMETIC:
    case FORM_MOVE:
    case FORM_TEST:
    case FORM_STORE: describe_pair(fields, info, operands, instruction->size); break;
    case FORM_UNARY: set_operands(fields, info->extension, &operands[0]); break;
    case FORM_SHIFT:
        set_operands(fields, info->extension, &operands[0]);
        if (operands[1].kind != OPERAND_IMMEDIATE)
            fields->opcode = 0xd3;
        else if (operands[1].immediate == 1)
            fields->opcode = 0xd1;
        else
            set_immediate(fields, operands[1].immediate, 1);
        break;
    case FORM_LOAD_BYTE:
    case FORM_LOAD:
        fields->needs_rex = info->form == FORM_LOAD_BYTE && byte_needs_rex(&operands[1]);
        if (instruction->mnemonic == X86_CMOV) fields->opcode += instruction->test;
        set_operands(fields, operands[0].base, &operands[1]);
        break;
    case FORM_MULTIPLY:
        set_operands(fields, operands[0].base, &operands[1]);
        set_immediate(fields, operands[2].immediate, fits_int8(operands[2].immediate) ? 1 : 4);
        if (fields->immediate_size == 1) fields->opcode = 0x6b;
        break;
    case FORM_IN_OPCODE: fields->in_opcode = operands[0].base; break;
    case FORM_SET:
        *fields = (Fields){.opcode = info->opcode + instruction->test, .needs_rex = byte_needs_rex(&operands[0])};
        set_operands(fields, 0, &operands[0]);
        return;
    case FORM_CRC: set_operands(fields, operands[0].base, &operands[1]); break;
    case FORM_HINT:
    case FORM_INDIRECT:
        fields->is_wide = false;
        set_operands(fields, info->extension, &operands[0]);
        break;
    default: break;
    }
    if (instruction->size == 1) {
        fields->opcode--; // The byte form comes just before the full one.
        fields->needs_rex = byte_needs_rex(&operands[0]) || byte_needs_rex(&operands[1]);
    }
}

static void describe_scalar(Fields *fields, const MnemonicInfo *info, const X86Instruction *instruction) {
    const Operand *operands = instruction->operands;
    bool is_double = instruction->size == 8;
    bool has_three = operands[2].kind != OPERAND_NONE;
    set_operands(fields, operands[0].base, &operands[has_three ? 2 : 1]);
    if (has_three) fields->second_source = operands[1].base;
    switch (info->form) {
    case FORM_BMI_SHIFT:
    case FORM_BMI_ROTATE:
        fields->either = &operands[1];
        fields->second_source = operands[2].base;
        fields->is_wide = is_double;
        if (info->form == FORM_BMI_ROTATE) set_immediate(fields, operands[2].immediate, 1);
        break;
    case FORM_BMI_UNARY:
        fields->reg = info->extension;
        fields->second_source = operands[0].base;
        fields->is_wide = is_double;
        break;
    case FORM_SCALAR: fields->prefix = is_double ? 0xf2 : 0xf3; break;
    case FORM_PACKED: break;
    case FORM_CROSS_STORE:
        set_operands(fields, operands[1].base, &operands[0]);
        fields->is_wide = is_double;
        break;
    case FORM_FLOAT_COMPARE: fields->prefix = is_double ? 0x66 : 0; break;
    case FORM_FLOAT_MOVE:
        if (operands[0].kind == operands[1].kind)
            fields->opcode = 0x0f28; // movaps depends on nothing but its source.
        else if (instruction->size < 16)
            fields->prefix = is_double ? 0xf2 : 0xf3;
        if (operands[0].kind == OPERAND_MEMORY) {
            fields->opcode++;
            set_operands(fields, operands[1].base, &operands[0]);
        }
        break;
    case FORM_ROUND:
        fields->opcode += is_double;
        set_immediate(fields, info->extension, 1);
        break;
    default: fields->is_wide = is_double; break;
    }
}

static void describe_vector(Fields *fields, const MnemonicInfo *info, const Operand *operands) {
    fields->is_wide = info->extension == WIDE;
    if (!operands[0].kind) return;
    bool has_three = operands[2].kind && operands[2].kind != OPERAND_IMMEDIATE;
    const Operand *last = &operands[1 + has_three];
    if (has_three) fields->second_source = operands[1].base;
    if (info->form == FORM_VECTOR_STORE) {
        set_operands(fields, last->base, &operands[0]);
    } else if (info->form == FORM_VECTOR_SHIFT) {
        set_operands(fields, info->extension, last);
        fields->second_source = operands[0].base;
    } else {
        set_operands(fields, operands[0].base, last);
    }
    if (last[1].kind)
        set_immediate(fields, last[1].kind == OPERAND_REGISTER ? last[1].base << 4 : last[1].immediate, 1);
}

Encoding x86_encode(const X86Instruction *instruction, bool has_vex) {
    const MnemonicInfo *info = &mnemonics[instruction->mnemonic];
    if (instruction->mnemonic == X86_VERBATIM) {
        Encoding encoding = {0};
        put(&encoding, (uint64_t)instruction->operands[0].immediate, instruction->size);
        return encoding;
    }
    Fields fields = {.prefix = info->prefix, .opcode = info->opcode};
    if (info->form < FORM_BMI_SHIFT) {
        describe_integer(&fields, info, instruction);
    } else {
        assert(has_vex || info->opcode >> 8 == 0x0f);
        fields.is_vex = has_vex;
        fields.is_256_bit = instruction->size == 32;
        if (info->form < FORM_VECTOR_LOAD)
            describe_scalar(&fields, info, instruction);
        else
            describe_vector(&fields, info, instruction->operands);
    }
    return put_fields(&fields);
}
