#include "ir/vector-builder.h"

#include <assert.h>

// Selectors for vpshufd and its kin, and for vpermq.
enum { SWAP_NEIGHBOURS = 0xb1, EVEN_TWICE = 0xa0, EVEN_OF_BOTH = 0x88, SWAP_MIDDLE = 0xd8 };

Location *build_instruction(const VectorBuilder *builder, Opcode op, Storage result, uint32_t count,
                            Location *const *sources) {
    assert(op != OP_NOP);
    while (count && !sources[count - 1]) count--;
    Location *destination = result == STORAGE_VOID ? NULL : new_local(builder->function, result, NULL);
    Instruction *instruction = instruction_new(builder->function, op, destination, count, sources);
    instruction->cil_offset = builder->cil_offset;
    instruction->site = builder->site;
    if (builder->block) block_append(builder->block, instruction);
    return destination;
}

Location *build_byte(const VectorBuilder *builder, uint32_t value) {
    return new_integer(builder->function, STORAGE_I4, value);
}

static uint64_t lane_mask(uint32_t size) { return UINT64_MAX >> (64 - 8 * size); }
static uint64_t sign_bit(Lane lane) { return (uint64_t)1 << (8 * lane_size(lane) - 1); }

Location *new_vector_constant(Function *function, Storage storage, uint32_t size, uint64_t bits) {
    uint64_t repeated = (bits & lane_mask(size)) * (UINT64_MAX / lane_mask(size));
    return new_location(function, (Location){.kind = LOCATION_FLOAT, .storage = storage, .integer = (int64_t)repeated});
}

static Location *constant_like(const VectorBuilder *builder, const Location *like, Lane lane, uint64_t bits) {
    return new_vector_constant(builder->function, like->storage, lane_size(lane), bits);
}

Location *build_broadcast(const VectorBuilder *builder, Storage storage, Lane lane, Location *value) {
    if (value->kind <= LOCATION_FLOAT)
        return new_vector_constant(builder->function, storage, lane_size(lane), (uint64_t)value->integer);
    return BUILD(builder, OP_BROADCAST, storage, value, build_byte(builder, lane_size(lane)));
}

Location *build_lane(const VectorBuilder *builder, Lane lane, Location *vector, uint32_t index) {
    Location *value = BUILD(builder, OP_LANE, storage_widened(lane_storage(lane)), vector, build_byte(builder, index),
                            build_byte(builder, lane_size(lane)));
    if (lane != LANE_I1 && lane != LANE_I2) return value;
    return BUILD(builder, lane == LANE_I1 ? OP_EXTEND_I1 : OP_EXTEND_I2, STORAGE_I4, value);
}

Location *build_with_lane(const VectorBuilder *builder, Lane lane, Location *vector, uint32_t index, Location *value) {
    uint32_t size = storage_is_vector(value->storage) ? storage_size(value->storage) : lane_size(lane);
    return BUILD(builder, OP_WITH_LANE, vector->storage, vector, build_byte(builder, index), build_byte(builder, size),
                 value);
}

Location *build_half(const VectorBuilder *builder, Location *vector, uint32_t index) {
    return BUILD(builder, OP_LANE, STORAGE_V16, vector, build_byte(builder, index),
                 build_byte(builder, storage_size(STORAGE_V16)));
}

static Location *apply(const VectorBuilder *builder, Opcode op, Location *a, Location *b) {
    return BUILD(builder, op, a->storage, a, b);
}

static Location *apply_byte(const VectorBuilder *builder, Opcode op, Location *a, uint32_t byte) {
    return apply(builder, op, a, build_byte(builder, byte));
}

Location *build_operation(const VectorBuilder *builder, VectorOperation operation, Lane lane, Location *a,
                          Location *b) {
    return apply(builder, find_vector_opcode(operation, lane), a, b);
}

static Location *keep_bits(const VectorBuilder *builder, Lane lane, Location *vector, uint64_t bits) {
    return build_operation(builder, VECTOR_AND, lane, vector, constant_like(builder, vector, lane, bits));
}

static Location *flip_bits(const VectorBuilder *builder, Lane lane, Location *vector, uint64_t bits) {
    return build_operation(builder, VECTOR_XOR, lane, vector, constant_like(builder, vector, lane, bits));
}

Location *build_not(const VectorBuilder *builder, Location *vector) {
    return flip_bits(builder, LANE_U8, vector, UINT64_MAX);
}

Location *build_negation(const VectorBuilder *builder, Lane lane, Location *vector) {
    if (lane_is_float(lane)) return flip_bits(builder, lane, vector, sign_bit(lane));
    return build_operation(builder, VECTOR_SUBTRACT, lane, constant_like(builder, vector, lane, 0), vector);
}

Location *build_absolute(const VectorBuilder *builder, Lane lane, Location *vector) {
    if (lane_is_unsigned(lane)) return vector;
    if (lane_is_float(lane)) return keep_bits(builder, lane, vector, ~sign_bit(lane));
    if (lane != LANE_I8) return build_operation(builder, VECTOR_ABS, lane, vector, NULL);
    return BUILD(builder, OP_VBLENDVPD, vector->storage, vector, build_negation(builder, lane, vector), vector);
}

Location *build_product(const VectorBuilder *builder, Lane lane, Location *a, Location *b) {
    if (lane_is_float(lane)) return build_operation(builder, VECTOR_MULTIPLY, lane, a, b);
    if (lane_size(lane) == 1) {
        Location *even = keep_bits(builder, LANE_U2, apply(builder, OP_VPMULLW, a, b), 0x00ff);
        Location *odd = apply_byte(builder, OP_VPSRLW_BY, a, 8);
        return apply(builder, OP_VPOR, even, apply(builder, OP_VPMULLW, odd, keep_bits(builder, LANE_U2, b, 0xff00)));
    }
    if (lane_size(lane) < 8) return build_operation(builder, VECTOR_MULTIPLY_LOW, lane, a, b);
    Location *first = apply(builder, OP_VPMULUDQ, apply_byte(builder, OP_VPSRLQ_BY, a, 32), b);
    Location *second = apply(builder, OP_VPMULUDQ, a, apply_byte(builder, OP_VPSRLQ_BY, b, 32));
    Location *high = apply_byte(builder, OP_VPSLLQ_BY, apply(builder, OP_VPADDQ, first, second), 32);
    return apply(builder, OP_VPADDQ, high, apply(builder, OP_VPMULUDQ, a, b));
}

Location *build_extreme(const VectorBuilder *builder, VectorOperation operation, Lane lane, Location *a, Location *b) {
    if (find_vector_opcode(operation, lane)) return build_operation(builder, operation, lane, a, b);
    Condition beyond = operation == VECTOR_MIN ? CONDITION_LT : CONDITION_GT;
    return build_blend(builder, lane, build_comparison(builder, beyond, lane, a, b), a, b);
}

// Bytes move as words, and then lose the bits that came from their neighbours.
static Location *shift_within_width(const VectorBuilder *builder, Opcode op, Lane lane, Location *vector,
                                    Location *count) {
    static const VectorOperation operations[][2] = {
        {VECTOR_SHL, VECTOR_SHL_CONSTANT}, {VECTOR_SHR, VECTOR_SHR_CONSTANT}, {VECTOR_USHR, VECTOR_USHR_CONSTANT}};
    bool is_constant = count->kind == LOCATION_INTEGER;
    Location *zero = build_byte(builder, 0);
    Location *amount = is_constant ? count : BUILD(builder, OP_VECTOR_OF, STORAGE_V16, count, zero, zero, zero);
    VectorOperation operation = operations[(op == OP_SHR) + 2 * (op == OP_USHR)][is_constant];
    if (lane_size(lane) > 1) return build_operation(builder, operation, lane, vector, amount);
    Location *shifted = build_operation(builder, operation, LANE_U2, vector, amount);
    Location *kept = BUILD(builder, op, STORAGE_I4, build_byte(builder, UINT8_MAX), count);
    return apply(builder, OP_VPAND, shifted, build_broadcast(builder, vector->storage, lane, kept));
}

Location *build_shift(const VectorBuilder *builder, Opcode op, Lane lane, Location *vector, Location *count) {
    uint32_t mask = 8 * lane_size(lane) - 1;
    lane = integer_lane(lane_size(lane), false);
    count = count->kind == LOCATION_INTEGER ? build_byte(builder, (uint32_t)count->integer & mask)
                                            : BUILD(builder, OP_AND, STORAGE_I4, count, build_byte(builder, mask));
    if (op != OP_SHR || find_vector_opcode(VECTOR_SHR, lane))
        return shift_within_width(builder, op, lane, vector, count);
    Location *sign =
        shift_within_width(builder, OP_USHR, lane, constant_like(builder, vector, lane, sign_bit(lane)), count);
    Location *biased = apply(builder, OP_VPXOR, shift_within_width(builder, OP_USHR, lane, vector, count), sign);
    return build_operation(builder, VECTOR_SUBTRACT, lane, biased, sign);
}

Location *build_rounding(const VectorBuilder *builder, Opcode op, Lane lane, Location *vector) {
    static const uint8_t modes[] = {[OP_ROUND] = 8, [OP_FLOOR] = 9, [OP_CEILING] = 10, [OP_TRUNCATE] = 11};
    return lane_is_float(lane) ? apply_byte(builder, find_vector_opcode(VECTOR_ROUND, lane), vector, modes[op])
                               : vector;
}

static Location *compare_integers(const VectorBuilder *builder, Condition condition, Lane lane, Location *a,
                                  Location *b) {
    bool is_swapped = condition == CONDITION_LT || condition == CONDITION_LE;
    Location *greater = is_swapped ? b : a;
    Location *less = is_swapped ? a : b;
    bool is_strict = condition == CONDITION_LT || condition == CONDITION_GT;
    if (!is_strict && lane_size(lane) < 8) {
        Location *least = build_operation(builder, VECTOR_MIN, lane, greater, less);
        return build_operation(builder, VECTOR_COMPARE_EQUAL, lane, least, less);
    }
    if (lane_is_unsigned(lane)) {
        greater = flip_bits(builder, lane, greater, sign_bit(lane));
        less = flip_bits(builder, lane, less, sign_bit(lane));
    }
    Opcode op = find_vector_opcode(VECTOR_COMPARE_GREATER_THAN, integer_lane(lane_size(lane), false));
    return is_strict ? apply(builder, op, greater, less) : build_not(builder, apply(builder, op, less, greater));
}

Location *build_comparison(const VectorBuilder *builder, Condition condition, Lane lane, Location *a, Location *b) {
    static const uint8_t predicates[CONDITION_COUNT] = {
        [CONDITION_EQ] = 0,  [CONDITION_NE] = 4,  [CONDITION_LT] = 1,   [CONDITION_LE] = 2,  [CONDITION_GT] = 14,
        [CONDITION_GE] = 13, [CONDITION_ULT] = 9, [CONDITION_ULE] = 10, [CONDITION_UGT] = 6, [CONDITION_UGE] = 5};
    if (lane_is_float(lane))
        return BUILD(builder, find_vector_opcode(VECTOR_COMPARE, lane), a->storage, a, b,
                     build_byte(builder, predicates[condition]));
    if (condition == CONDITION_EQ || condition == CONDITION_NE) {
        Location *equal = build_operation(builder, VECTOR_COMPARE_EQUAL, lane, a, b);
        return condition == CONDITION_EQ ? equal : build_not(builder, equal);
    }
    if (condition < CONDITION_ULT) return compare_integers(builder, condition, lane, a, b);
    Condition order = (Condition)(condition - CONDITION_ULT + CONDITION_LT);
    return compare_integers(builder, order, integer_lane(lane_size(lane), true), a, b);
}

Location *build_blend(const VectorBuilder *builder, Lane lane, Location *mask, Location *chosen, Location *otherwise) {
    return BUILD(builder, find_vector_opcode(VECTOR_BLEND_VARIABLE, lane), mask->storage, otherwise, chosen, mask);
}

Location *build_sign_bits(const VectorBuilder *builder, Lane lane, Location *vector) {
    static const Opcode opcodes[] = {[1] = OP_VPMOVMSKB, [2] = OP_VPMOVMSKB, [4] = OP_VMOVMSKPS, [8] = OP_VMOVMSKPD};
    if (lane_size(lane) == 2 && vector->storage == STORAGE_V32) {
        Location *lower = build_half(builder, vector, 0);
        vector = apply(builder, OP_VPACKSSWB, lower, build_half(builder, vector, 1));
    } else if (lane_size(lane) == 2) {
        vector = apply(builder, OP_VPACKSSWB, vector, constant_like(builder, vector, lane, 0));
    }
    return BUILD(builder, opcodes[lane_size(lane)], STORAGE_I4, vector);
}

Location *build_widening(const VectorBuilder *builder, Lane lane, Location *vector, bool is_upper) {
    static const VectorOperation operations[] = {[1] = VECTOR_TO_INT16, [2] = VECTOR_TO_INT32, [4] = VECTOR_TO_INT64};
    Location *half = vector;
    if (vector->storage == STORAGE_V32)
        half = build_half(builder, vector, is_upper);
    else if (is_upper)
        half = apply_byte(builder, OP_VPSRLDQ, vector, 8);
    Opcode op = lane == LANE_R4 ? OP_VCVTPS2PD : find_vector_opcode(operations[lane_size(lane)], lane);
    return BUILD(builder, op, vector->storage, half);
}

// The packing instructions work on each 16 bytes by themselves.
static Location *put_in_order(const VectorBuilder *builder, Location *packed) {
    return packed->storage == STORAGE_V32 ? apply_byte(builder, OP_VPERMQ, packed, SWAP_MIDDLE) : packed;
}

Location *build_narrowing(const VectorBuilder *builder, Lane lane, Location *lower, Location *upper) {
    Storage storage = lower->storage;
    if (lane == LANE_R8) {
        lower = BUILD(builder, OP_VCVTPD2PS, STORAGE_V16, lower);
        upper = BUILD(builder, OP_VCVTPD2PS, STORAGE_V16, upper);
        return BUILD(builder, storage == STORAGE_V32 ? OP_VECTOR_OF : OP_VUNPCKLPD, storage, lower, upper);
    }
    if (lane_size(lane) == 8)
        return put_in_order(builder,
                            BUILD(builder, OP_VSHUFPS, storage, lower, upper, build_byte(builder, EVEN_OF_BOTH)));
    lower = keep_bits(builder, lane, lower, lane_mask(lane_size(lane) / 2));
    upper = keep_bits(builder, lane, upper, lane_mask(lane_size(lane) / 2));
    return put_in_order(builder, build_operation(builder, VECTOR_PACK_UNSIGNED_SATURATE, lane, lower, upper));
}

static Location *clamp_to_half(const VectorBuilder *builder, Lane lane, Location *vector) {
    uint64_t most = lane_mask(lane_size(lane) / 2) >> !lane_is_unsigned(lane);
    vector = build_extreme(builder, VECTOR_MIN, lane, vector, constant_like(builder, vector, lane, most));
    if (lane_is_unsigned(lane)) return vector;
    return build_extreme(builder, VECTOR_MAX, lane, vector, constant_like(builder, vector, lane, ~most));
}

Location *build_saturation(const VectorBuilder *builder, Lane lane, Location *lower, Location *upper) {
    if (lane == LANE_I2 || lane == LANE_I4)
        return put_in_order(builder, build_operation(builder, VECTOR_PACK_SIGNED_SATURATE, lane, lower, upper));
    lower = clamp_to_half(builder, lane, lower);
    upper = clamp_to_half(builder, lane, upper);
    if (lane_size(lane) == 8) return build_narrowing(builder, lane, lower, upper);
    return put_in_order(builder, build_operation(builder, VECTOR_PACK_UNSIGNED_SATURATE, lane, lower, upper));
}

// vpshufb stays within each half, so each half is offered to both.
static Location *shuffle_bytes(const VectorBuilder *builder, Location *vector, Location *indexes) {
    if (vector->storage == STORAGE_V16) return apply(builder, OP_VPSHUFB, vector, indexes);
    Location *lower = apply(builder, OP_VPSHUFB, apply_byte(builder, OP_VPERMQ, vector, 0x44), indexes);
    Location *upper = apply(builder, OP_VPSHUFB, apply_byte(builder, OP_VPERMQ, vector, 0xee), indexes);
    return build_blend(builder, LANE_U1, apply_byte(builder, OP_VPSLLW_BY, indexes, 3), upper, lower);
}

static Location *add_constant(const VectorBuilder *builder, Lane lane, Location *vector, uint64_t bits) {
    return build_operation(builder, VECTOR_ADD, lane, vector, constant_like(builder, vector, lane, bits));
}

static Location *shuffle_unchecked(const VectorBuilder *builder, uint32_t size, Location *vector, Location *indexes) {
    if (size == 2) {
        Location *doubled = apply(builder, OP_VPMULLW, indexes, constant_like(builder, vector, LANE_U2, 0x0202));
        indexes = add_constant(builder, LANE_U2, doubled, 0x0100);
    } else if (size == 8) {
        Location *doubled = apply_byte(builder, OP_VPSHUFD, apply_byte(builder, OP_VPSLLQ_BY, indexes, 1), EVEN_TWICE);
        indexes = add_constant(builder, LANE_U8, doubled, (uint64_t)1 << 32);
    }
    if (size <= 2) return shuffle_bytes(builder, vector, indexes);
    return vector->storage == STORAGE_V32 ? apply(builder, OP_VPERMD, indexes, vector)
                                          : apply(builder, OP_VPERMILPS, vector, indexes);
}

Location *build_shuffle(const VectorBuilder *builder, Lane lane, Location *vector, Location *indexes, bool is_checked) {
    uint32_t size = lane_size(lane);
    uint32_t count = storage_size(vector->storage) / size;
    if (is_checked && size == 1) // vpshufb gives zero for an index whose top bit is set.
        indexes = apply(builder, OP_VPADDUSB, indexes, constant_like(builder, vector, lane, 0x80 - count));
    Location *shuffled = shuffle_unchecked(builder, size, vector, indexes);
    if (!is_checked || size == 1) return shuffled;
    Lane index_lane = integer_lane(size, true);
    Location *last = constant_like(builder, vector, index_lane, count - 1);
    return apply(builder, OP_VPAND, shuffled, build_comparison(builder, CONDITION_LE, index_lane, indexes, last));
}

static Location *add_floats_of_half(const VectorBuilder *builder, Lane lane, Location *vector) {
    if (lane == LANE_R4)
        vector = apply(builder, OP_VADDPS, vector, apply_byte(builder, OP_VPERMILPS_BY, vector, SWAP_NEIGHBOURS));
    Location *first = build_lane(builder, lane, vector, 0);
    return BUILD(builder, OP_ADD, first->storage, first, build_lane(builder, lane, vector, 8 / lane_size(lane)));
}

static Location *combine(const VectorBuilder *builder, VectorOperation operation, Lane lane, Location *a, Location *b) {
    bool is_extreme = operation == VECTOR_MIN || operation == VECTOR_MAX;
    return (is_extreme ? build_extreme : build_operation)(builder, operation, lane, a, b);
}

Location *build_reduction(const VectorBuilder *builder, VectorOperation operation, Lane lane, Location *vector) {
    if (vector->storage == STORAGE_V32) {
        Location *lower = build_half(builder, vector, 0);
        Location *upper = build_half(builder, vector, 1);
        if (lane_is_float(lane)) {
            lower = add_floats_of_half(builder, lane, lower);
            return BUILD(builder, OP_ADD, lower->storage, lower, add_floats_of_half(builder, lane, upper));
        }
        vector = combine(builder, operation, lane, lower, upper);
    }
    if (lane_is_float(lane)) return add_floats_of_half(builder, lane, vector);
    for (uint32_t distance = 8; distance >= lane_size(lane); distance /= 2)
        vector = combine(builder, operation, lane, vector, apply_byte(builder, OP_VPSRLDQ, vector, distance));
    return build_lane(builder, lane, vector, 0);
}
