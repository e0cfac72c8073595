// Selects arithmetic and conversions.
#include "backend/x86/selection.h"

#include <assert.h>

static Mnemonic integer_mnemonic(Opcode op) {
    switch (op) {
    case OP_ADD:
    case OP_ADD_CHECKED:
    case OP_UADD_CHECKED: return X86_ADD;
    case OP_SUB:
    case OP_SUB_CHECKED:
    case OP_USUB_CHECKED: return X86_SUB;
    case OP_MUL:
    case OP_MUL_CHECKED: return X86_IMUL;
    case OP_AND: return X86_AND;
    case OP_OR: return X86_OR;
    case OP_XOR: return X86_XOR;
    case OP_SHL: return X86_SHL;
    case OP_SHR: return X86_SAR;
    case OP_USHR: return X86_SHR;
    case OP_ROTATE_LEFT: return X86_ROL;
    case OP_NEG: return X86_NEG;
    case OP_NOT: return X86_NOT;
    default: return X86_BSWAP;
    }
}

static bool commutes(const Instruction *instruction) { return opcode_effects(instruction->op) & COMMUTES; }

bool select_in_place(Selection *selection) {
    const Instruction *instruction = selection->instruction;
    const Location *destination = instruction->destination;
    Opcode op = instruction->op;
    if (!destination || !location_is_memory(destination) || storage_is_float(destination->storage) ||
        destination->storage == STORAGE_REF ||
        (op != OP_ADD && op != OP_SUB && op != OP_AND && op != OP_OR && op != OP_XOR))
        return false;
    bool is_first = location_equals(destination, instruction->sources[0]);
    if (!is_first && !(commutes(instruction) && location_equals(destination, instruction->sources[1]))) return false;
    Operand other = source_operand(selection, instruction->sources[is_first], OR_IMMEDIATE);
    Operand memory = memory_operand(selection, destination);
    add_machine(selection, MACHINE_PLAIN, integer_mnemonic(op), storage_size(destination->storage), memory, other,
                NO_OPERAND);
    return true;
}

// The sources, with the one that is better as an immediate or as memory second, if they commute.
typedef struct Pair {
    const Location *a, *b;
} Pair;

static uint32_t eagerness_to_be_second(const Location *source) {
    if (location_is_constant(source)) return is_immediate(source) ? 3 : 1;
    return location_is_memory(source) && !is_narrow(source) ? 2 : 0;
}

static Pair ordered_sources(const Instruction *instruction) {
    const Location *a = instruction->sources[0];
    const Location *b = instruction->sources[1];
    bool is_swapped = commutes(instruction) && eagerness_to_be_second(a) > eagerness_to_be_second(b);
    return is_swapped ? (Pair){b, a} : (Pair){a, b};
}

static Operand select_pair(Selection *selection, MachineOp op, Mnemonic mnemonic, Pair pair, uint32_t forms) {
    Operand a = source_operand(selection, pair.a, 0);
    Operand b = source_operand(selection, pair.b, forms);
    Operand result = compute(selection, op, mnemonic, value_storage(pair.a), a, b);
    selection->last->commutes = commutes(selection->instruction);
    return result;
}

static Operand select_multiply(Selection *selection, Pair pair) {
    if (!is_immediate(pair.b)) return select_pair(selection, MACHINE_TIED, X86_IMUL, pair, OR_MEMORY);
    Operand a = source_operand(selection, pair.a, 0);
    if (selection->instruction->op == OP_MUL)
        return multiply_by_constant(selection, value_storage(pair.a), a, (int32_t)pair.b->integer);
    return compute(selection, MACHINE_PLAIN, X86_IMUL_IMMEDIATE, value_storage(pair.a), a, immediate(pair.b->integer));
}

// For instructions that take rax and leave their results in rax and rdx.
static Operand select_wide(Selection *selection, MachineOp op, Mnemonic mnemonic, Register result) {
    Pair pair = ordered_sources(selection->instruction);
    if (op == MACHINE_PLAIN && location_is_constant(pair.b)) pair = (Pair){pair.b, pair.a};
    Operand a = source_operand(selection, pair.a, 0);
    Operand b = source_operand(selection, pair.b, OR_MEMORY);
    add_machine(selection, op, mnemonic, value_size(pair.a), NO_OPERAND, b, NO_OPERAND);
    bind_input(selection, a, RAX);
    add_clobbers(selection, ONLY(RDX));
    return bind_output(selection, value_storage(pair.a), result);
}

// Whether `other` is `value - 1`, or with OP_NEG its negation.
static bool is_derived_by(const Selection *selection, Opcode op, const Location *value, const Location *other) {
    const Instruction *definition = look_through(selection, other);
    if (!definition || definition->op != op || definition->sources[0] != value) return false;
    return op == OP_NEG || location_is_integer(definition->sources[1], -1);
}

// x & (x - 1), x & -x and x ^ (x - 1). Returns NO_OPERAND for anything else.
static Operand select_lowest_bit(Selection *selection, Pair pair) {
    bool is_and = selection->instruction->op == OP_AND;
    for (uint32_t turn = 0; turn < 2 && has_bmi(selection); turn++, pair = (Pair){pair.b, pair.a}) {
        bool is_negated = is_and && is_derived_by(selection, OP_NEG, pair.a, pair.b);
        if (!is_negated && !is_derived_by(selection, OP_ADD, pair.a, pair.b)) continue;
        Mnemonic mnemonic = is_negated ? X86_BLSI : is_and ? X86_BLSR : X86_BLSMSK;
        return compute(selection, MACHINE_PLAIN, mnemonic, value_storage(pair.a), source_operand(selection, pair.a, 0),
                       NO_OPERAND);
    }
    return NO_OPERAND;
}

static Operand select_crc(Selection *selection, Pair pair) {
    Opcode op = selection->instruction->op;
    Operand sum = select_pair(selection, MACHINE_TIED, X86_CRC32, pair, 0);
    if (op != OP_CRC32) selection->last->size = op == OP_CRC32_U1 ? 1 : 2;
    return sum;
}

static Operand select_and(Selection *selection, Pair pair) {
    Storage storage = value_storage(pair.a);
    if (location_is_integer(pair.b, UINT8_MAX) || location_is_integer(pair.b, UINT16_MAX) ||
        location_is_integer(pair.b, UINT32_MAX)) {
        Mnemonic extension = pair.b->integer == UINT8_MAX ? X86_MOVZX_BYTE : X86_MOVZX_WORD;
        if (pair.b->integer == UINT32_MAX) extension = X86_MOV;
        Operand result = compute(selection, MACHINE_PLAIN, extension, storage,
                                 source_operand(selection, pair.a, OR_MEMORY), NO_OPERAND);
        selection->last->size = 4;
        return result;
    }
    for (uint32_t turn = 0; turn < 2 && has_bmi(selection) && !is_immediate(pair.b); turn++) {
        const Instruction *definition = look_through(selection, turn ? pair.a : pair.b);
        if (!definition || definition->op != OP_NOT) continue;
        Operand inverted = source_operand(selection, definition->sources[0], 0);
        return compute(selection, MACHINE_PLAIN, X86_ANDN, storage, inverted,
                       source_operand(selection, turn ? pair.b : pair.a, OR_MEMORY));
    }
    return select_pair(selection, MACHINE_TIED, X86_AND, pair, OR_IMMEDIATE | OR_MEMORY);
}

static Operand select_add(Selection *selection, Pair pair) {
    Storage storage = value_storage(pair.a);
    Operand sum = sum_operand(selection, pair.a, pair.b, storage_size(storage));
    // An address is no object, whatever it was computed from.
    if (storage == STORAGE_REF) storage = STORAGE_BYREF;
    if (sum.kind) return compute(selection, MACHINE_PLAIN, X86_LEA, storage, sum, NO_OPERAND);
    return select_pair(selection, MACHINE_TIED, X86_ADD, pair, OR_IMMEDIATE | OR_MEMORY);
}

static Operand select_subtract(Selection *selection, Pair pair) {
    if (!is_immediate(pair.b) || pair.b->integer == INT32_MIN)
        return select_pair(selection, MACHINE_TIED, X86_SUB, pair, OR_IMMEDIATE | OR_MEMORY);
    Operand a = source_operand(selection, pair.a, 0);
    return compute(selection, MACHINE_TIED, X86_ADD, value_storage(pair.a), a, immediate(-pair.b->integer));
}

static Operand select_shift(Selection *selection, Pair pair) {
    Mnemonic mnemonic = integer_mnemonic(selection->instruction->op);
    Storage storage = value_storage(pair.a);
    int64_t mask = 8 * storage_size(storage) - 1;
    Operand value = source_operand(selection, pair.a, 0);
    if (pair.b->kind == LOCATION_INTEGER) {
        if (mnemonic == X86_ROL && has_bmi(selection))
            return compute(selection, MACHINE_PLAIN, X86_RORX, storage, value, immediate(-pair.b->integer & mask));
        return compute(selection, MACHINE_TIED, mnemonic, storage, value, immediate(pair.b->integer & mask));
    }
    // The processor masks the count anyway.
    const Instruction *masking = look_through(selection, pair.b);
    if (masking && masking->op == OP_AND && is_immediate(masking->sources[1]) &&
        (masking->sources[1]->integer & mask) == mask)
        pair.b = masking->sources[0];
    Operand count = source_operand(selection, pair.b, 0);
    if (has_bmi(selection) && mnemonic != X86_ROL) {
        Mnemonic right = mnemonic == X86_SAR ? X86_SARX : X86_SHRX;
        return compute(selection, MACHINE_PLAIN, mnemonic == X86_SHL ? X86_SHLX : right, storage, value, count);
    }
    Operand result = compute(selection, MACHINE_TIED, mnemonic, storage, value, NO_OPERAND);
    bind_input(selection, count, RCX);
    return result;
}

static Operand select_checked(Selection *selection, Pair pair) {
    Opcode op = selection->instruction->op;
    Operand result;
    if (op == OP_UMUL_CHECKED)
        result = select_wide(selection, MACHINE_PLAIN, X86_MUL_WIDE, RAX);
    else if (op == OP_MUL_CHECKED)
        result = select_multiply(selection, pair);
    else
        result = select_pair(selection, MACHINE_TIED, integer_mnemonic(op), pair, OR_IMMEDIATE | OR_MEMORY);
    throw_if(selection, op == OP_UADD_CHECKED || op == OP_USUB_CHECKED ? IF_BELOW : IF_OVERFLOW, HELPER_THROW_OVERFLOW);
    return result;
}

static Operand select_integer_pair(Selection *selection) {
    Opcode op = selection->instruction->op;
    Pair pair = ordered_sources(selection->instruction);
    Operand lowest_bit = op == OP_AND || op == OP_XOR ? select_lowest_bit(selection, pair) : NO_OPERAND;
    if (lowest_bit.kind) return lowest_bit;
    switch (op) {
    case OP_DEPOSIT_BITS: return select_pair(selection, MACHINE_PLAIN, X86_PDEP, pair, OR_MEMORY);
    case OP_GATHER_BITS: return select_pair(selection, MACHINE_PLAIN, X86_PEXT, pair, OR_MEMORY);
    case OP_BIT_FIELD: return select_pair(selection, MACHINE_PLAIN, X86_BEXTR, pair, 0);
    case OP_LOW_BITS: return select_pair(selection, MACHINE_PLAIN, X86_BZHI, pair, 0);
    case OP_CRC32_U1:
    case OP_CRC32_U2:
    case OP_CRC32: return select_crc(selection, pair);
    case OP_ADD: return select_add(selection, pair);
    case OP_SUB: return select_subtract(selection, pair);
    case OP_MUL: return select_multiply(selection, pair);
    case OP_DIV: return select_wide(selection, MACHINE_DIVIDE, X86_IDIV, RAX);
    case OP_UDIV: return select_wide(selection, MACHINE_DIVIDE, X86_DIV, RAX);
    case OP_REM: return select_wide(selection, MACHINE_DIVIDE, X86_IDIV, RDX);
    case OP_UREM: return select_wide(selection, MACHINE_DIVIDE, X86_DIV, RDX);
    case OP_MUL_HIGH: return select_wide(selection, MACHINE_PLAIN, X86_IMUL_WIDE, RDX);
    case OP_UMUL_HIGH: return select_wide(selection, MACHINE_PLAIN, X86_MUL_WIDE, RDX);
    case OP_AND: return select_and(selection, pair);
    case OP_OR:
    case OP_XOR: return select_pair(selection, MACHINE_TIED, integer_mnemonic(op), pair, OR_IMMEDIATE | OR_MEMORY);
    case OP_SHL:
    case OP_SHR:
    case OP_USHR:
    case OP_ROTATE_LEFT: return select_shift(selection, pair);
    default: return select_checked(selection, pair);
    }
}

static MachineOp float_pair_op(const Selection *selection) { return has_vex(selection) ? MACHINE_PLAIN : MACHINE_TIED; }

static Operand select_float_pair(Selection *selection) {
    static const Mnemonic mnemonics[] = {
        [OP_ADD] = X86_FLOAT_ADD, [OP_SUB] = X86_FLOAT_SUB, [OP_MUL] = X86_FLOAT_MUL, [OP_DIV] = X86_FLOAT_DIV};
    const Instruction *instruction = selection->instruction;
    assert(instruction->op <= OP_DIV);
    return select_pair(selection, float_pair_op(selection), mnemonics[instruction->op], ordered_sources(instruction),
                       OR_MEMORY);
}

static Operand select_fused(Selection *selection) {
    Location *const *sources = selection->instruction->sources;
    Operand a = source_operand(selection, sources[0], 0);
    Operand b = source_operand(selection, sources[1], OR_MEMORY);
    Operand c = source_operand(selection, sources[2], 0);
    Operand result = compute(selection, MACHINE_TIED, X86_FMADD231, sources[0]->storage, c, a);
    selection->last->operands[3] = b;
    return result;
}

static Operand select_sign_change(Selection *selection, const Location *source) {
    bool is_negation = selection->instruction->op == OP_NEG;
    uint64_t sign = (uint64_t)1 << (8 * value_size(source) - 1);
    Operand value = source_operand(selection, source, 0);
    Operand mask = float_operand(selection, source->storage, (int64_t)(is_negation ? sign : sign - 1));
    return compute(selection, float_pair_op(selection), is_negation ? X86_XORPS : X86_ANDPS, source->storage, value,
                   mask);
}

// The instruction works on `size` bytes, and the result has the destination's storage.
static Operand convert(Selection *selection, MachineOp op, Mnemonic mnemonic, uint32_t size, uint32_t forms) {
    const Instruction *instruction = selection->instruction;
    Operand source = source_operand(selection, instruction->sources[0], forms);
    Operand result = compute(selection, op, mnemonic, value_storage(instruction->destination), source, NO_OPERAND);
    selection->last->size = (uint8_t)size;
    return result;
}

static Operand select_narrow(Selection *selection, const Location *source, const Location *destination) {
    bool must_clean = location_is_variable(destination) && selection->values[destination->id].needs_clean_top;
    const Instruction *shift = location_is_variable(source) ? selection->definitions[source->id] : NULL;
    if (shift && shift->op == OP_USHR && is_immediate(shift->sources[1]) && (shift->sources[1]->integer & 32))
        must_clean = false;
    if (must_clean || location_is_memory(source)) return convert(selection, MACHINE_PLAIN, X86_MOV, 4, OR_MEMORY);
    return source_operand(selection, source, 0);
}

static Operand select_unary(Selection *selection) {
    const Instruction *instruction = selection->instruction;
    const Location *source = instruction->sources[0];
    const Location *destination = instruction->destination;
    bool is_float = storage_is_float(source->storage);
    uint32_t size = value_size(source);
    switch (instruction->op) {
    case OP_NEG:
    case OP_ABS:
    case OP_NOT:
    case OP_BYTE_SWAP:
        if (is_float) return select_sign_change(selection, source);
        return convert(selection, MACHINE_TIED, integer_mnemonic(instruction->op), size, 0);
    case OP_SQRT: return convert(selection, MACHINE_MERGING, X86_FLOAT_SQRT, size, 0);
    case OP_FLOOR: return convert(selection, MACHINE_MERGING, X86_ROUND_DOWN, size, 0);
    case OP_CEILING: return convert(selection, MACHINE_MERGING, X86_ROUND_UP, size, 0);
    case OP_TRUNCATE: return convert(selection, MACHINE_MERGING, X86_ROUND_TO_ZERO, size, 0);
    case OP_ROUND: return convert(selection, MACHINE_MERGING, X86_ROUND_NEAREST, size, 0);
    case OP_POP_COUNT: return convert(selection, MACHINE_MERGING, X86_POPCNT, size, OR_MEMORY);
    case OP_LEADING_ZEROS: return convert(selection, MACHINE_MERGING, X86_LZCNT, size, OR_MEMORY);
    case OP_TRAILING_ZEROS: return convert(selection, MACHINE_MERGING, X86_TZCNT, size, OR_MEMORY);
    case OP_EXTEND_I1: return convert(selection, MACHINE_PLAIN, X86_MOVSX_BYTE, 4, OR_MEMORY);
    case OP_EXTEND_U1: return convert(selection, MACHINE_PLAIN, X86_MOVZX_BYTE, 4, OR_MEMORY);
    case OP_EXTEND_I2: return convert(selection, MACHINE_PLAIN, X86_MOVSX_WORD, 4, OR_MEMORY);
    case OP_EXTEND_U2: return convert(selection, MACHINE_PLAIN, X86_MOVZX_WORD, 4, OR_MEMORY);
    case OP_EXTEND_I4: return convert(selection, MACHINE_PLAIN, X86_MOVSXD, 8, OR_MEMORY);
    case OP_EXTEND_U4:
        return location_is_variable(source) ? convert(selection, MACHINE_COPY, X86_MOV, 4, 0)
                                            : convert(selection, MACHINE_PLAIN, X86_MOV, 4, OR_MEMORY);
    case OP_NARROW: return select_narrow(selection, source, destination);
    case OP_INT_TO_FLOAT:
        return convert(selection, MACHINE_MERGING, value_size(destination) == 8 ? X86_CVTSI2SD : X86_CVTSI2SS, size,
                       OR_MEMORY);
    case OP_FLOAT_TO_INT:
        return convert(selection, MACHINE_PLAIN, size == 8 ? X86_CVTTSD2SI : X86_CVTTSS2SI, value_size(destination),
                       OR_MEMORY);
    case OP_FLOAT_TO_FLOAT:
        if (size == value_size(destination)) return source_operand(selection, source, 0);
        return convert(selection, MACHINE_MERGING, X86_FLOAT_RESIZE, size, OR_MEMORY);
    default:
        assert(instruction->op == OP_BITCAST);
        return convert(selection, MACHINE_PLAIN, is_float ? X86_MOVD_FROM_FLOAT : X86_MOVD_TO_FLOAT, size, 0);
    }
}

Operand select_arithmetic(Selection *selection) {
    const Instruction *instruction = selection->instruction;
    if (instruction->source_count == 1) return select_unary(selection);
    if (instruction->op == OP_FMA) return select_fused(selection);
    return storage_is_float(instruction->sources[0]->storage) ? select_float_pair(selection)
                                                              : select_integer_pair(selection);
}
