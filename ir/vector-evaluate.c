#include "ir/vector-evaluate.h"

#include <string.h>

#include "ir/evaluate.h"
#include "ir/lanes.h"

enum { HALF_SIZE = 16 };

VectorBits constant_bits(const Location *constant) {
    VectorBits bits = {.words = {(uint64_t)constant->integer}};
    for (uint32_t i = 1; i < storage_size(constant->storage) / 8; i++) bits.words[i] = bits.words[0];
    return bits;
}

bool is_constant_vector(const Instruction *instruction, VectorBits *result) {
    if (!instruction || instruction->op != OP_VECTOR_OF) return false;
    VectorBits sources[MOST_VECTOR_SOURCES];
    for (uint32_t i = 0; i < instruction->source_count; i++) {
        if (instruction->sources[i]->kind > LOCATION_FLOAT) return false;
        sources[i] = constant_bits(instruction->sources[i]);
    }
    return evaluate_vector(instruction, sources, result);
}

static int64_t read_lane(const VectorBits *vector, Lane lane, uint32_t index) {
    uint32_t size = lane_size(lane);
    uint64_t bits = 0;
    memcpy(&bits, vector->bytes + (size_t)index * size, size);
    return lane == LANE_U4 ? (int64_t)bits : evaluate_stored(lane_storage(lane), (int64_t)bits);
}

static int64_t saturate(Lane lane, int64_t value) {
    int64_t most = ((int64_t)1 << (8 * lane_size(lane) - !lane_is_unsigned(lane))) - 1;
    int64_t least = lane_is_unsigned(lane) ? 0 : ~most;
    return value < least ? least : value > most ? most : value;
}

static bool combine_floats(VectorOperation operation, Lane lane, const int64_t *pair, int64_t *result) {
    static const Opcode scalars[VECTOR_OPERATION_COUNT] = {
        [VECTOR_ADD] = OP_ADD, [VECTOR_SUBTRACT] = OP_SUB, [VECTOR_MULTIPLY] = OP_MUL, [VECTOR_DIVIDE] = OP_DIV};
    return evaluate(scalars[operation], lane_storage(lane), lane_storage(lane), pair, result);
}

static bool combine_integers(VectorOperation operation, Lane lane, int64_t a, int64_t b, int64_t *result) {
    switch (operation) {
    case VECTOR_ADD: *result = (int64_t)((uint64_t)a + (uint64_t)b); return true;
    case VECTOR_SUBTRACT: *result = (int64_t)((uint64_t)a - (uint64_t)b); return true;
    case VECTOR_MULTIPLY_LOW: *result = a * b; return true;
    case VECTOR_ADD_SATURATE: *result = saturate(lane, a + b); return true;
    case VECTOR_SUBTRACT_SATURATE: *result = saturate(lane, a - b); return true;
    case VECTOR_MIN: *result = a < b ? a : b; return true;
    case VECTOR_MAX: *result = a > b ? a : b; return true;
    case VECTOR_COMPARE_EQUAL: *result = -(a == b); return true;
    case VECTOR_COMPARE_GREATER_THAN: *result = -(a > b); return true;
    default: return false;
    }
}

static int64_t shift(VectorOperation operation, Lane lane, int64_t value, uint64_t count) {
    uint32_t width = 8 * lane_size(lane);
    if (operation == VECTOR_SHR_CONSTANT) return value >> (count < width ? count : width - 1);
    if (count >= width) return 0;
    uint64_t bits = (uint64_t)value << (64 - width) >> (64 - width);
    return (int64_t)(operation == VECTOR_SHL_CONSTANT ? bits << count : bits >> count);
}

// For the instructions that take their lanes from elsewhere. `index` counts those of the result.
static bool move_lane(VectorOpcode info, const VectorBits *sources, uint32_t index, int64_t *result) {
    uint32_t count = HALF_SIZE / lane_size(info.lane);
    uint32_t within = index % count;
    uint32_t start = index - within;
    uint32_t byte = sources[1].bytes[0];
    const VectorBits *source = &sources[0];
    switch (info.operation) {
    case VECTOR_SHUFFLE:
    case VECTOR_PERMUTE:
        if (info.shape == SHAPE_PAIR_BYTE || info.lane == LANE_R8) return false;
        within = count == 4 ? byte >> 2 * within & 3 : sources[1].bytes[index] & 0x8fU;
        break;
    case VECTOR_SHIFT_BYTES_LEFT: within -= byte; break;
    case VECTOR_SHIFT_BYTES_RIGHT: within += byte; break;
    case VECTOR_UNPACK_LOW:
    case VECTOR_UNPACK_HIGH:
        source += within % 2;
        within = within / 2 + (info.operation == VECTOR_UNPACK_HIGH ? count / 2 : 0);
        break;
    case VECTOR_PERMUTE_QUARTERS: *result = source->bytes[(byte >> index / 8 * 2 & 3) * 8 + index % 8]; return true;
    default: return false;
    }
    *result = within < count ? read_lane(source, info.lane, start + within) : 0;
    return true;
}

static Lane result_lane(VectorOpcode info) {
    switch (info.operation) {
    case VECTOR_TO_INT16: return LANE_I2;
    case VECTOR_TO_INT32: return LANE_I4;
    case VECTOR_TO_INT64: return LANE_I8;
    case VECTOR_PACK_SIGNED_SATURATE: return integer_lane(lane_size(info.lane) / 2, false);
    case VECTOR_PACK_UNSIGNED_SATURATE: return integer_lane(lane_size(info.lane) / 2, true);
    default: return info.lane;
    }
}

static bool compute_lane(VectorOpcode info, const VectorBits *sources, uint32_t index, int64_t *result) {
    Lane lane = info.lane;
    if (info.operation == VECTOR_PACK_SIGNED_SATURATE || info.operation == VECTOR_PACK_UNSIGNED_SATURATE) {
        uint32_t count = HALF_SIZE / lane_size(lane);
        int64_t value = read_lane(&sources[index / count % 2], lane, index / count / 2 * count + index % count);
        *result = saturate(result_lane(info), value);
        return true;
    }
    if (info.shape == SHAPE_CONVERT) {
        if (lane_is_float(lane) || result_lane(info) == lane) return false;
        *result = read_lane(&sources[0], lane, index);
        return true;
    }
    if (info.shape == SHAPE_UNARY) return false;
    int64_t pair[] = {read_lane(&sources[0], lane, index), read_lane(&sources[1], lane, index)};
    switch (info.operation) {
    case VECTOR_AND: *result = pair[0] & pair[1]; return true;
    case VECTOR_AND_NOT: *result = ~pair[0] & pair[1]; return true;
    case VECTOR_OR: *result = pair[0] | pair[1]; return true;
    case VECTOR_XOR: *result = pair[0] ^ pair[1]; return true;
    case VECTOR_BLEND_VARIABLE: *result = pair[sources[2].bytes[(index + 1) * lane_size(lane) - 1] >> 7]; return true;
    case VECTOR_SHL_CONSTANT:
    case VECTOR_SHR_CONSTANT:
    case VECTOR_USHR_CONSTANT: *result = shift(info.operation, lane, pair[0], sources[1].words[0]); return true;
    default: break;
    }
    if (move_lane(info, sources, index, result)) return true;
    return lane_is_float(lane) ? combine_floats(info.operation, lane, pair, result)
                               : combine_integers(info.operation, lane, pair[0], pair[1], result);
}

static int64_t sign_bits(Lane lane, const VectorBits *vector) {
    uint32_t bits = 0;
    uint32_t size = lane_size(lane);
    for (uint32_t i = 0; i < sizeof *vector / size; i++)
        bits |= (uint32_t)(vector->bytes[(i + 1) * size - 1] >> 7) << i;
    return (int32_t)bits;
}

static bool test_bits(VectorOpcode info, const VectorBits *sources) {
    VectorBits common;
    uint64_t any = 0;
    for (uint32_t i = 0; i < COUNT_OF(common.words); i++) {
        uint64_t first = info.operation == VECTOR_TEST_Z ? sources[0].words[i] : ~sources[0].words[i];
        any |= common.words[i] = first & sources[1].words[i];
    }
    return lane_is_float(info.lane) ? !sign_bits(info.lane, &common) : !any;
}

static void rearrange(const Instruction *instruction, const VectorBits *sources, VectorBits *result) {
    Storage storage = instruction->destination->storage;
    size_t width = storage_size(storage);
    if (instruction->op == OP_LANE) {
        memcpy(result, sources[0].bytes + sources[1].words[0] * sources[2].words[0], sources[2].words[0]);
        result->words[0] = (uint64_t)evaluate_stored(storage, (int64_t)result->words[0]);
    } else if (instruction->op == OP_WITH_LANE) {
        *result = sources[0];
        memcpy(result->bytes + sources[1].words[0] * sources[2].words[0], &sources[3], sources[2].words[0]);
    } else {
        bool is_broadcast = instruction->op == OP_BROADCAST;
        size_t size = is_broadcast ? sources[1].words[0] : width / instruction->source_count;
        for (size_t i = 0; i < width / size; i++)
            memcpy(result->bytes + i * size, &sources[is_broadcast ? 0 : i], size);
    }
}

bool evaluate_vector(const Instruction *instruction, const VectorBits *sources, VectorBits *result) {
    *result = (VectorBits){0};
    if (instruction->op < FIRST_VECTOR_OPCODE) {
        rearrange(instruction, sources, result);
        return true;
    }
    VectorOpcode info = vector_opcode(instruction->op);
    if (info.shape >= SHAPE_MASK_LOAD) return false;
    if (info.shape == SHAPE_MASK || info.shape == SHAPE_TEST) {
        result->words[0] =
            (uint64_t)(info.shape == SHAPE_MASK ? sign_bits(info.lane, sources) : test_bits(info, sources));
        return true;
    }
    size_t size = lane_size(result_lane(info));
    for (uint32_t i = 0; i < storage_size(instruction->destination->storage) / size; i++) {
        int64_t value = 0;
        if (!compute_lane(info, sources, i, &value)) return false;
        memcpy(result->bytes + i * size, &value, size);
    }
    return true;
}
