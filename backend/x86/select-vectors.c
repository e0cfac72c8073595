// Selects instructions on vectors. Most are one x86 instruction already; those that reach single lanes are not.
#include "backend/x86/selection.h"
#include "ir/lanes.h"

#include <string.h>

enum { HALF_SIZE = 16 };

static uint32_t width_of(const Instruction *instruction) {
    bool is_wide = instruction->destination && instruction->destination->storage == STORAGE_V32;
    for (uint32_t i = 0; i < instruction->source_count; i++) is_wide |= instruction->sources[i]->storage == STORAGE_V32;
    return is_wide ? 2 * HALF_SIZE : HALF_SIZE;
}

// `width` is the instruction's, which need not be the result's.
static Operand apply(Selection *selection, Mnemonic mnemonic, Storage result, uint32_t width, Operand a, Operand b,
                     Operand c) {
    Operand to = compute(selection, MACHINE_PLAIN, mnemonic, result, a, b);
    selection->last->size = (uint8_t)width;
    selection->last->operands[3] = c;
    return to;
}

static Operand upper_half(Selection *selection, Operand vector) {
    return apply(selection, X86_VEXTRACTI128, STORAGE_V16, 2 * HALF_SIZE, vector, immediate(1), NO_OPERAND);
}

static Operand with_half(Selection *selection, Operand vector, uint32_t index, Operand half) {
    return apply(selection, X86_VINSERTI128, STORAGE_V32, 2 * HALF_SIZE, vector, half, immediate(index));
}

// An integer gets zeros above it.
static Operand in_first_lane(Selection *selection, const Location *value, uint32_t forms) {
    Operand source = source_operand(selection, value, forms);
    if (storage_is_float(value->storage) || source.kind == OPERAND_MEMORY) return source;
    return apply(selection, X86_MOVD_TO_FLOAT, STORAGE_V16, value_size(value), source, NO_OPERAND, NO_OPERAND);
}

static Operand select_broadcast(Selection *selection, const Instruction *instruction) {
    Mnemonic mnemonic = (Mnemonic)(X86_VPBROADCASTB + __builtin_ctzll((uint64_t)instruction->sources[1]->integer));
    return compute(selection, MACHINE_PLAIN, mnemonic, instruction->destination->storage,
                   in_first_lane(selection, instruction->sources[0], OR_MEMORY), NO_OPERAND);
}

static Operand select_lane(Selection *selection, const Instruction *instruction) {
    uint32_t size = (uint32_t)instruction->sources[2]->integer;
    uint32_t offset = (uint32_t)instruction->sources[1]->integer * size;
    Storage storage = instruction->destination->storage;
    Operand vector = source_operand(selection, instruction->sources[0], 0);
    if (offset >= HALF_SIZE) vector = upper_half(selection, vector);
    offset %= HALF_SIZE;
    if (storage_is_float(storage)) {
        Operand selector = immediate(offset / 4 | (offset / 4 + 1) % 4 << 2);
        return offset ? apply(selection, X86_VPERMILPS_BY, storage, HALF_SIZE, vector, selector, NO_OPERAND) : vector;
    }
    if (!offset && size >= 4)
        return compute(selection, MACHINE_PLAIN, X86_MOVD_FROM_FLOAT, storage, vector, NO_OPERAND);
    return apply(selection, (Mnemonic)(X86_VPEXTRB + __builtin_ctz(size)), storage, HALF_SIZE, vector,
                 immediate(offset / size), NO_OPERAND);
}

static Operand insert_in_half(Selection *selection, Operand half, uint32_t index, uint32_t size,
                              const Location *value) {
    Operand source = source_operand(selection, value, value->storage == STORAGE_R8 && !index ? 0 : OR_MEMORY);
    Mnemonic mnemonic = (Mnemonic)(X86_VPINSRB + __builtin_ctz(size));
    Operand selector = immediate(index);
    if (value->storage == STORAGE_R4) {
        mnemonic = X86_VINSERTPS;
        selector = immediate(index << 4);
    } else if (value->storage == STORAGE_R8) {
        mnemonic = source.kind == OPERAND_MEMORY ? X86_VMOVHPD : index ? X86_VUNPCKLPD : X86_VBLENDPD;
        selector = index ? NO_OPERAND : immediate(1);
    }
    return apply(selection, mnemonic, STORAGE_V16, HALF_SIZE, half, source, selector);
}

static Operand select_with_lane(Selection *selection, const Instruction *instruction) {
    Location *const *sources = instruction->sources;
    uint32_t index = (uint32_t)sources[1]->integer;
    uint32_t size = (uint32_t)sources[2]->integer;
    uint32_t count = HALF_SIZE / size;
    Operand vector = source_operand(selection, sources[0], 0);
    if (size == HALF_SIZE) return with_half(selection, vector, index, source_operand(selection, sources[3], 0));
    Operand half = index < count ? vector : upper_half(selection, vector);
    half = insert_in_half(selection, half, index % count, size, sources[3]);
    return sources[0]->storage == STORAGE_V16 ? half : with_half(selection, vector, index / count, half);
}

// Starts from the lanes that are numbers, and inserts the others.
static Operand assemble_half(Selection *selection, Location *const *lanes, uint32_t count) {
    if (count == 1) return source_operand(selection, lanes[0], 0);
    size_t size = HALF_SIZE / count;
    VectorBits numbers = {0};
    bool has_number = false;
    for (uint32_t i = 0; i < count; i++) {
        if (lanes[i]->kind > LOCATION_FLOAT) continue;
        memcpy(numbers.bytes + i * size, &lanes[i]->integer, size);
        has_number = true;
    }
    bool gets_zeros = size >= 4 && !storage_is_float(lanes[0]->storage) && !(numbers.words[0] | numbers.words[1]);
    bool starts_with_first = lanes[0]->kind > LOCATION_FLOAT && (!has_number || gets_zeros);
    Operand half = starts_with_first ? in_first_lane(selection, lanes[0], 0)
                                     : vector_constant_operand(selection, STORAGE_V16, numbers);
    for (uint32_t i = starts_with_first; i < count; i++)
        if (lanes[i]->kind > LOCATION_FLOAT) half = insert_in_half(selection, half, i, (uint32_t)size, lanes[i]);
    return half;
}

static Operand select_vector_of(Selection *selection, const Instruction *instruction) {
    if (instruction->destination->storage == STORAGE_V16)
        return assemble_half(selection, instruction->sources, instruction->source_count);
    uint32_t count = instruction->source_count / 2;
    Operand lower = assemble_half(selection, instruction->sources, count);
    Operand upper = assemble_half(selection, instruction->sources + count, count);
    Operand home = variable_of(selection->machine, upper.base)->home;
    if (home.kind != OPERAND_IMMEDIATE || home.immediate) return with_half(selection, lower, 1, upper);
    return apply(selection, X86_FLOAT_MOVE, STORAGE_V32, HALF_SIZE, lower, NO_OPERAND, NO_OPERAND);
}

bool is_vector_test(const Instruction *instruction) {
    return instruction->op >= FIRST_VECTOR_OPCODE && vector_opcode(instruction->op).shape == SHAPE_TEST;
}

FlagTest select_vector_test(Selection *selection, const Instruction *instruction) {
    Operand a = source_operand(selection, instruction->sources[0], 0);
    Operand b = source_operand(selection, instruction->sources[1], OR_MEMORY);
    add_machine(selection, MACHINE_PLAIN, vector_mnemonic(instruction->op), width_of(instruction), NO_OPERAND, a, b);
    return vector_opcode(instruction->op).operation == VECTOR_TEST_Z ? IF_EQUAL : IF_BELOW;
}

static Operand select_access(Selection *selection, const Instruction *instruction, VectorShape shape) {
    Location *const *sources = instruction->sources;
    Mnemonic mnemonic = vector_mnemonic(instruction->op);
    Operand second = source_operand(selection, sources[1], 0);
    Operand third = instruction->source_count > 2 ? source_operand(selection, sources[2], 0) : NO_OPERAND;
    if (shape == SHAPE_MASK_MOVE) {
        add_machine(selection, MACHINE_PLAIN, mnemonic, HALF_SIZE, NO_OPERAND, source_operand(selection, sources[0], 0),
                    second);
        bind_input(selection, third, RDI);
        return NO_OPERAND;
    }
    Operand memory = memory_through(selection, sources[0]);
    if (shape == SHAPE_MASK_LOAD)
        return compute(selection, MACHINE_PLAIN, mnemonic, instruction->destination->storage, second, memory);
    add_machine(selection, MACHINE_PLAIN, mnemonic, width_of(instruction), memory, second, third);
    return NO_OPERAND;
}

static Operand select_from_table(Selection *selection, const Instruction *instruction) {
    VectorShape shape = vector_opcode(instruction->op).shape;
    if (shape >= SHAPE_MASK_LOAD) return select_access(selection, instruction, shape);
    if (shape == SHAPE_TEST) return materialize_flags(selection, select_vector_test(selection, instruction));
    bool commutes = shape == SHAPE_COMMUTING;
    uint32_t from_memory = vector_memory_sources(instruction->op) & ~(uint32_t)commutes;
    bool is_swapped = commutes && location_is_memory(instruction->sources[0]);
    Operand operands[3] = {0};
    for (uint32_t i = 0; i < instruction->source_count; i++) {
        const Location *source = instruction->sources[i ^ is_swapped];
        // The 231 forms overwrite the addend.
        operands[shape == SHAPE_FUSED ? (i + 1) % 3 : i] =
            source_operand(selection, source, OR_IMMEDIATE | (from_memory >> i & 1 ? OR_MEMORY : 0));
    }
    Operand result = apply(selection, vector_mnemonic(instruction->op), instruction->destination->storage,
                           width_of(instruction), operands[0], operands[1], operands[2]);
    if (shape == SHAPE_FUSED || shape == SHAPE_FUSED_SCALAR) selection->last->op = MACHINE_TIED;
    selection->last->commutes = commutes;
    return result;
}

Operand select_vector(Selection *selection) {
    const Instruction *instruction = selection->instruction;
    switch (instruction->op) {
    case OP_VECTOR_OF: return select_vector_of(selection, instruction);
    case OP_BROADCAST: return select_broadcast(selection, instruction);
    case OP_LANE: return select_lane(selection, instruction);
    case OP_WITH_LANE: return select_with_lane(selection, instruction);
    default: return select_from_table(selection, instruction);
    }
}
