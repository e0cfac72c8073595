// Folds constant vectors, finds lanes where they came from, and drops bitwise operations that change nothing.
#include "ir/lanes.h"
#include "ir/vector-evaluate.h"
#include "opt/scalar/simplify.h"

static bool find_bits(const Values *values, const Location *value, VectorBits *bits) {
    if (value->kind > LOCATION_FLOAT) return is_constant_vector(value_definition(values, value), bits);
    *bits = constant_bits(value);
    return true;
}

static Location *new_number(const Values *values, Storage storage, uint64_t bits) {
    Location *number = new_zero(values->function, storage);
    number->integer = storage == STORAGE_R4 ? (uint32_t)bits : (int64_t)bits;
    return number;
}

// A constant whose words differ is a vector_of numbers.
static bool fold_vector(Values *values, Instruction *instruction) {
    VectorBits sources[MOST_VECTOR_SOURCES];
    bool has_only_numbers = true;
    for (uint32_t i = 0; i < instruction->source_count; i++) {
        if (!find_bits(values, instruction->sources[i], &sources[i])) return false;
        has_only_numbers &= location_is_constant(instruction->sources[i]);
    }
    VectorBits result;
    if (!evaluate_vector(instruction, sources, &result)) return false;
    Storage storage = instruction->destination->storage;
    uint32_t count = storage_size(storage) / 8;
    bool are_alike = true;
    for (uint32_t i = 1; i < count; i++) are_alike &= result.words[i] == result.words[0];
    if (are_alike) return become_value(values, instruction, new_number(values, storage, result.words[0]));
    if (instruction->op == OP_VECTOR_OF && has_only_numbers) return false;
    instruction->op = OP_VECTOR_OF;
    instruction->source_count = count;
    instruction->sources = NEW_ARRAY(&values->function->arena, Location *, count);
    for (uint32_t i = 0; i < count; i++) instruction->sources[i] = new_number(values, STORAGE_I8, result.words[i]);
    return true;
}

// Where the lane comes from, if that is a value of the lane's own size.
static Location *find_lane(const Values *values, const Location *vector, uint32_t index, uint32_t size) {
    const Instruction *definition = value_definition(values, vector);
    if (!definition || size < 4) return NULL;
    Location *const *sources = definition->sources;
    Location *value = NULL;
    if (definition->op == OP_VECTOR_OF && definition->source_count * size == storage_size(vector->storage))
        value = sources[index];
    if (definition->op == OP_BROADCAST && sources[1]->integer == size) value = sources[0];
    if (definition->op == OP_WITH_LANE && sources[1]->integer == index && sources[2]->integer == size)
        value = sources[3];
    return value && storage_size(value->storage) == size ? value : NULL;
}

// The library computes a Vector2 or a Vector3 by padding it to four lanes. Two or three scalar operations are cheaper
// than moving the lanes there and back.
typedef struct Unpacker {
    Values *values;
    Instruction *position; // Where to emit. Null on a trial run, which emits nothing.
    bool has_padding;
} Unpacker;

static Location *unpack_lane(Unpacker *unpacker, Location *vector, uint32_t index, int depth) {
    static const Opcode scalars[OPCODE_COUNT] = {
        [OP_VADDPS] = OP_ADD, [OP_VSUBPS] = OP_SUB, [OP_VMULPS] = OP_MUL, [OP_VDIVPS] = OP_DIV, [OP_VSQRTPS] = OP_SQRT};
    Values *values = unpacker->values;
    VectorBits bits;
    if (find_bits(values, vector, &bits))
        return new_number(values, STORAGE_R4, bits.words[index / 2] >> index % 2 * 32);
    const Instruction *definition = value_definition(values, vector);
    if (!definition || !depth) return NULL;
    Location *const *sources = definition->sources;
    Location *lane = find_lane(values, vector, index, sizeof(float));
    if (lane) {
        unpacker->has_padding |= definition->op == OP_VECTOR_OF && location_is_constant(sources[3]);
        return lane->storage == STORAGE_R4 ? lane : NULL;
    }
    if (definition->op == OP_VPERMILPS_BY)
        return unpack_lane(unpacker, sources[0], (uint32_t)sources[1]->integer >> 2 * index & 3, depth - 1);
    Opcode op = scalars[definition->op];
    if (definition->op == OP_VXORPS && sources[1]->kind == LOCATION_FLOAT &&
        (uint64_t)sources[1]->integer == 0x8000000080000000)
        op = OP_NEG;
    Location *a = op ? unpack_lane(unpacker, sources[0], index, depth - 1) : NULL;
    bool is_unary = opcode_source_count(op) == 1;
    Location *b = a && !is_unary ? unpack_lane(unpacker, sources[1], index, depth - 1) : NULL;
    if (!a || (!b && !is_unary)) return NULL;
    return unpacker->position ? values_emit(values, unpacker->position, op, STORAGE_R4, a, b) : a;
}

static bool simplify_lane(Values *values, Instruction *instruction) {
    enum { DEEPEST_UNPACKING = 4 };
    Location *vector = instruction->sources[0];
    uint32_t index = (uint32_t)instruction->sources[1]->integer;
    Storage storage = instruction->destination->storage;
    Location *value = find_lane(values, vector, index, (uint32_t)instruction->sources[2]->integer);
    if (value) return become(values, instruction, reload_opcode(storage, value), value, NULL);
    Unpacker unpacker = {.values = values};
    if (storage != STORAGE_R4 || vector->storage != STORAGE_V16 ||
        !unpack_lane(&unpacker, vector, index, DEEPEST_UNPACKING) || !unpacker.has_padding)
        return false;
    unpacker.position = instruction;
    return become_value(values, instruction, unpack_lane(&unpacker, vector, index, DEEPEST_UNPACKING));
}

static bool simplify_vector_of(Values *values, Instruction *instruction) {
    Storage storage = instruction->destination->storage;
    Location *whole = NULL;
    for (uint32_t i = 0; i < instruction->source_count; i++) {
        const Instruction *lane = value_defined_by(values, instruction->sources[i], OP_LANE);
        if (!lane || lane->sources[1]->integer != i || (whole && whole != lane->sources[0]) ||
            lane->sources[2]->integer * instruction->source_count != storage_size(storage))
            return false;
        whole = lane->sources[0];
    }
    return whole && whole->storage == storage && become_value(values, instruction, whole);
}

static bool is_all(const Location *vector, int64_t bits) {
    return vector->kind == LOCATION_FLOAT && vector->integer == bits;
}

// The vector's definition if that is this operation, on any lanes. Else null.
static const Instruction *made_by(const Values *values, const Location *vector, VectorOperation operation) {
    const Instruction *definition = value_definition(values, vector);
    bool is_from_table = definition && definition->op >= FIRST_VECTOR_OPCODE;
    return is_from_table && vector_opcode(definition->op).operation == operation ? definition : NULL;
}

// What `vector` is the complement of, or null.
static Location *complement_of(const Values *values, const Location *vector) {
    const Instruction *flip = made_by(values, vector, VECTOR_XOR);
    return flip && is_all(flip->sources[1], -1) ? flip->sources[0] : NULL;
}

static bool simplify_bitwise(Values *values, Instruction *instruction, VectorOpcode info, Location *a, Location *b) {
    if (is_all(b, info.operation == VECTOR_AND ? -1 : 0)) return become_value(values, instruction, a);
    Location *complement = complement_of(values, a);
    if (!complement) return false;
    if (info.operation == VECTOR_AND)
        return become(values, instruction, find_vector_opcode(VECTOR_AND_NOT, info.lane), complement, b);
    return info.operation == VECTOR_XOR && is_all(b, -1) && become_value(values, instruction, complement);
}

static bool simplify_test(Values *values, Instruction *instruction) {
    Location *const *sources = instruction->sources;
    if (sources[0] != sources[1]) return false;
    const Instruction *masked = made_by(values, sources[0], VECTOR_AND);
    return masked && become(values, instruction, instruction->op, masked->sources[0], masked->sources[1]);
}

bool simplify_vector(Values *values, Instruction *instruction) {
    if (!instruction->destination) return false;
    if (fold_vector(values, instruction)) return true;
    if (instruction->op == OP_LANE) return simplify_lane(values, instruction);
    if (instruction->op == OP_VECTOR_OF) return simplify_vector_of(values, instruction);
    if (instruction->op < FIRST_VECTOR_OPCODE) return false;
    VectorOpcode info = vector_opcode(instruction->op);
    Location *const *sources = instruction->sources;
    if (info.operation == VECTOR_TEST_Z) return simplify_test(values, instruction);
    return (info.operation == VECTOR_AND || info.operation == VECTOR_OR || info.operation == VECTOR_XOR) &&
           (simplify_bitwise(values, instruction, info, sources[0], sources[1]) ||
            simplify_bitwise(values, instruction, info, sources[1], sources[0]));
}
