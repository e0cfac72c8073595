// Turns the loop's arithmetic into instructions on vectors, each when its result is first needed. Branches become
// masks.
#include "ir/vector-evaluate.h"
#include "opt/loops/vectoriser.h"

uint32_t lane_size_for(const Vectoriser *vectoriser, Storage storage) {
    return storage_widened(storage) == STORAGE_I4 ? vectoriser->int_size : storage_size(storage);
}

Lane lane_for(const Vectoriser *vectoriser, Storage storage) {
    if (storage_is_float(storage)) return storage == STORAGE_R4 ? LANE_R4 : LANE_R8;
    return integer_lane(lane_size_for(vectoriser, storage), false);
}

Storage storage_for(const Vectoriser *vectoriser, uint32_t size) {
    return size * vectoriser->lane_count == storage_size(STORAGE_V32) ? STORAGE_V32 : STORAGE_V16;
}

Location *halve_lanes(const Vectoriser *vectoriser, Location *vector, uint32_t size) {
    const VectorBuilder *body = &vectoriser->body;
    Lane lane = integer_lane(size, true);
    if (vector->storage == STORAGE_V16) return build_narrowing(body, lane, vector, vector);
    Location *lower = build_half(body, vector, 0);
    return build_narrowing(body, lane, lower, build_half(body, vector, 1));
}

static Location *constant_for(const Vectoriser *vectoriser, Storage storage, uint64_t bits) {
    uint32_t size = lane_size_for(vectoriser, storage);
    return new_vector_constant(vectoriser->body.function, storage_for(vectoriser, size), size, bits);
}

// Narrow lanes hold only the low bits of an I4. This gives the signed or the unsigned lane in which both values fit
// whole.
static Lane exact_lane(Vectoriser *vectoriser, const Location *a, const Location *b) {
    Lane lane = lane_for(vectoriser, a->storage);
    if (lane_size(lane) >= 4) return lane;
    for (Lane candidate = lane; candidate <= lane + 1; candidate++) {
        Range room = storage_range(lane_storage(candidate));
        Range first = value_range(&vectoriser->loops->values, a);
        Range second = value_range(&vectoriser->loops->values, b);
        if (first.low >= room.low && first.high <= room.high && second.low >= room.low && second.high <= room.high)
            return candidate;
    }
    refuse(vectoriser);
    return lane;
}

// Masks.

static Location *resize_mask(const Vectoriser *vectoriser, Location *mask, uint32_t from, uint32_t to) {
    if (!mask || from == to) return mask;
    return from > to ? halve_lanes(vectoriser, mask, from) : BUILD(&vectoriser->body, OP_VPMOVSXDQ, STORAGE_V32, mask);
}

static Location *condition_mask(Vectoriser *vectoriser, const Instruction *test, uint32_t size) {
    Lane lane = exact_lane(vectoriser, test->sources[0], test->sources[1]);
    Location *a = widen(vectoriser, test->sources[0]);
    Location *mask = build_comparison(&vectoriser->body, test->condition, lane, a, widen(vectoriser, test->sources[1]));
    return resize_mask(vectoriser, mask, lane_size(lane), size);
}

static Location *edge_mask(Vectoriser *vectoriser, const Block *from, const Block *to) {
    const VectorBuilder *body = &vectoriser->body;
    Location *mask = block_mask(vectoriser, from, vectoriser->mask_size);
    Block *const *successors = from->successors.items;
    bool is_first = successors[0] == to;
    if (from->last->op != OP_BRANCH || successors[0] == successors[1] ||
        !loop_contains(vectoriser->loops->graph, vectoriser->shape.loop, successors[is_first]))
        return mask ? mask : new_vector_constant(body->function, STORAGE_V32, 1, UINT8_MAX);
    Location *holds = condition_mask(vectoriser, from->last, vectoriser->mask_size);
    if (!is_first) holds = build_not(body, holds);
    return mask ? BUILD(body, OP_VPAND, STORAGE_V32, mask, holds) : holds;
}

Location *block_mask(Vectoriser *vectoriser, const Block *block, uint32_t size) {
    if (runs_each_round(vectoriser, block)) return NULL;
    Location *mask = map_get(&vectoriser->masks, block->id);
    if (mask) return resize_mask(vectoriser, mask, vectoriser->mask_size, size);
    FOR_EACH (predecessor, &graph_node(vectoriser->loops->graph, block)->predecessors) {
        Location *edge = edge_mask(vectoriser, predecessor, block);
        mask = mask ? BUILD(&vectoriser->body, OP_VPOR, STORAGE_V32, mask, edge) : edge;
    }
    map_put(vectoriser->loops->scratch, &vectoriser->masks, block->id, mask);
    return resize_mask(vectoriser, mask, vectoriser->mask_size, size);
}

static Location *widen_join(Vectoriser *vectoriser, const Instruction *phi, Lane lane) {
    Location *result = widen(vectoriser, phi->sources[0]);
    for (uint32_t i = 1; i < phi->source_count; i++) {
        Location *mask = edge_mask(vectoriser, phi->incoming[i], phi->block);
        mask = resize_mask(vectoriser, mask, vectoriser->mask_size, lane_size(lane));
        result = build_blend(&vectoriser->body, lane, mask, widen(vectoriser, phi->sources[i]), result);
    }
    return result;
}

VectorOperation extreme_chosen_by(const Instruction *select) {
    Location *const *sources = select->sources;
    Condition condition = select->condition;
    bool is_straight = same_value(sources[0], sources[2]) && same_value(sources[1], sources[3]);
    bool is_crossed = same_value(sources[0], sources[3]) && same_value(sources[1], sources[2]);
    if (storage_is_float(sources[0]->storage) || (!is_straight && !is_crossed) || condition < CONDITION_LT)
        return VECTOR_OPERATION_COUNT;
    bool is_less = condition == CONDITION_LT || condition == CONDITION_LE || condition == CONDITION_ULT ||
                   condition == CONDITION_ULE;
    return is_less == is_straight ? VECTOR_MIN : VECTOR_MAX;
}

static Location *widen_select(Vectoriser *vectoriser, const Instruction *select, Lane lane) {
    Location *chosen = widen(vectoriser, select->sources[2]);
    Location *otherwise = widen(vectoriser, select->sources[3]);
    VectorOperation extreme = extreme_chosen_by(select);
    if (extreme == VECTOR_OPERATION_COUNT)
        return build_blend(&vectoriser->body, lane, condition_mask(vectoriser, select, lane_size(lane)), chosen,
                           otherwise);
    lane = exact_lane(vectoriser, select->sources[0], select->sources[1]);
    if (select->condition >= CONDITION_ULT) lane = integer_lane(lane_size(lane), true);
    return build_extreme(&vectoriser->body, extreme, lane, chosen, otherwise);
}

// Arithmetic.

static Location *shift_by(const Vectoriser *vectoriser, Opcode op, Lane lane, Location *vector, uint32_t count) {
    return count ? build_shift(&vectoriser->body, op, lane, vector, build_byte(&vectoriser->body, count)) : vector;
}

static Location *widen_shift(Vectoriser *vectoriser, const Instruction *shift, Lane lane) {
    const VectorBuilder *body = &vectoriser->body;
    Opcode op = shift->op;
    Location *count = shift->sources[1];
    Location *vector = widen(vectoriser, shift->sources[0]);
    uint32_t width = 8 * lane_size(lane);
    if (width < 32) {
        if (op != OP_SHL) lane = exact_lane(vectoriser, shift->sources[0], shift->sources[0]);
        bool moves_sign = op == OP_USHR && value_range(&vectoriser->loops->values, shift->sources[0]).low < 0;
        if (count->kind != LOCATION_INTEGER || (uint64_t)count->integer >= width || moves_sign || op == OP_ROTATE_LEFT)
            refuse(vectoriser);
        if (lane_is_unsigned(lane)) op = OP_USHR;
    }
    if (op == OP_ROTATE_LEFT) {
        if (!is_fixed(vectoriser, count)) refuse(vectoriser);
        Location *left = build_shift(body, OP_SHL, lane, vector, count);
        Location *rest = BUILD(&vectoriser->setup, OP_NEG, STORAGE_I4, count);
        if (count->kind == LOCATION_INTEGER) rest = build_byte(body, -(uint32_t)count->integer);
        return build_operation(body, VECTOR_OR, lane, left, build_shift(body, OP_USHR, lane, vector, rest));
    }
    if (width < 32 || count->kind == LOCATION_INTEGER || (op == OP_SHR && width == 64)) {
        if (!is_fixed(vectoriser, count)) refuse(vectoriser);
        return build_shift(body, op, lane, vector, count);
    }
    Location *counts = build_operation(body, VECTOR_AND, lane, widen(vectoriser, count),
                                       constant_for(vectoriser, STORAGE_I4, width - 1));
    if (width == 64) counts = BUILD(body, OP_VPMOVZXDQ, STORAGE_V32, counts);
    return build_operation(body,
                           op == OP_SHL   ? VECTOR_SHL_VARIABLE
                           : op == OP_SHR ? VECTOR_SHR_VARIABLE
                                          : VECTOR_USHR_VARIABLE,
                           lane, vector, counts);
}

static Location *upper_product(const Vectoriser *vectoriser, Lane lane, Location *vector, uint64_t factor) {
    enum { ODD_LANES = 0xaa };
    const VectorBuilder *body = &vectoriser->body;
    Location *factors = constant_for(vectoriser, STORAGE_I4, factor);
    Location *even = build_operation(body, VECTOR_MULTIPLY, lane, vector, factors);
    Location *odd =
        build_operation(body, VECTOR_MULTIPLY, lane, shift_by(vectoriser, OP_USHR, LANE_U8, vector, 32), factors);
    return BUILD(body, OP_VPBLENDD, vector->storage, shift_by(vectoriser, OP_USHR, LANE_U8, even, 32), odd,
                 build_byte(body, ODD_LANES));
}

// Figures 4.1 and 5.2 of Granlund and Montgomery, "Division by invariant integers using multiplication".
static Location *divide_lanes(const Vectoriser *vectoriser, bool is_signed, Location *x, uint64_t divisor) {
    const VectorBuilder *body = &vectoriser->body;
    Storage storage = x->storage;
    uint32_t bits = 64 - (uint32_t)__builtin_clzll(divisor - 1);
    bool is_power = !(divisor & (divisor - 1));
    if (!is_signed) {
        if (is_power) return shift_by(vectoriser, OP_USHR, LANE_U4, x, bits);
        Location *high = upper_product(vectoriser, LANE_U4, x, ((((uint64_t)1 << bits) - divisor) << 32) / divisor + 1);
        Location *half = shift_by(vectoriser, OP_USHR, LANE_U4, BUILD(body, OP_VPSUBD, storage, x, high), 1);
        return shift_by(vectoriser, OP_USHR, LANE_U4, BUILD(body, OP_VPADDD, storage, half, high), bits - 1);
    }
    Location *sign = shift_by(vectoriser, OP_SHR, LANE_I4, x, 31);
    if (is_power) {
        Location *bias = shift_by(vectoriser, OP_USHR, LANE_U4, bits == 1 ? x : sign, 32 - bits);
        return shift_by(vectoriser, OP_SHR, LANE_I4, BUILD(body, OP_VPADDD, storage, x, bias), bits);
    }
    Location *high = upper_product(vectoriser, LANE_I4, x, ((uint64_t)1 << (31 + bits)) / divisor + 1);
    Location *floored = shift_by(vectoriser, OP_SHR, LANE_I4, BUILD(body, OP_VPADDD, storage, high, x), bits - 1);
    return BUILD(body, OP_VPSUBD, storage, floored, sign);
}

static Location *widen_division(Vectoriser *vectoriser, const Instruction *division, Lane lane) {
    Opcode op = division->op;
    Location *divisor = division->sources[1];
    Location *x = widen(vectoriser, division->sources[0]);
    if (lane != LANE_I4 || divisor->kind != LOCATION_INTEGER || divisor->integer < 2) return NULL;
    Location *quotient = divide_lanes(vectoriser, op == OP_DIV || op == OP_REM, x, (uint64_t)divisor->integer);
    if (op == OP_DIV || op == OP_UDIV) return quotient;
    Location *product = build_product(&vectoriser->body, lane, quotient, widen(vectoriser, divisor));
    return build_operation(&vectoriser->body, VECTOR_SUBTRACT, lane, x, product);
}

static Location *widen_extension(const Vectoriser *vectoriser, Opcode op, Lane lane, Location *vector) {
    uint32_t kept = op == OP_EXTEND_I1 || op == OP_EXTEND_U1 ? 8 : 16;
    uint32_t width = 8 * lane_size(lane);
    if (kept >= width) return vector;
    if (op == OP_EXTEND_U1 || op == OP_EXTEND_U2)
        return build_operation(&vectoriser->body, VECTOR_AND, lane, vector,
                               constant_for(vectoriser, STORAGE_I4, (1U << kept) - 1));
    return shift_by(vectoriser, OP_SHR, lane, shift_by(vectoriser, OP_SHL, lane, vector, width - kept), width - kept);
}

static Location *widen_unary(Vectoriser *vectoriser, const Instruction *instruction, Lane lane) {
    const VectorBuilder *body = &vectoriser->body;
    Opcode op = instruction->op;
    Location *vector = widen(vectoriser, instruction->sources[0]);
    Lane from = lane_for(vectoriser, instruction->sources[0]->storage);
    Storage storage = storage_for(vectoriser, lane_size(lane));
    switch (op) {
    case OP_MOVE:
    case OP_BITCAST: return vector;
    case OP_NEG: return build_negation(body, lane, vector);
    case OP_NOT: return build_not(body, vector);
    case OP_ABS: return build_absolute(body, lane, vector);
    case OP_SQRT: return build_operation(body, VECTOR_SQRT, lane, vector, NULL);
    case OP_FLOOR:
    case OP_CEILING:
    case OP_TRUNCATE:
    case OP_ROUND: return build_rounding(body, op, lane, vector);
    case OP_EXTEND_I1:
    case OP_EXTEND_U1:
    case OP_EXTEND_I2:
    case OP_EXTEND_U2: return widen_extension(vectoriser, op, lane, vector);
    case OP_EXTEND_I4: return BUILD(body, OP_VPMOVSXDQ, storage, vector);
    case OP_EXTEND_U4: return BUILD(body, OP_VPMOVZXDQ, storage, vector);
    case OP_NARROW: return halve_lanes(vectoriser, vector, 8);
    case OP_INT_TO_FLOAT:
    case OP_FLOAT_TO_FLOAT: {
        Opcode conversion = find_vector_opcode(lane == LANE_R4 ? VECTOR_TO_SINGLE : VECTOR_TO_DOUBLE, from);
        return conversion ? BUILD(body, conversion, storage, vector) : NULL;
    }
    case OP_FLOAT_TO_INT:
        return lane == LANE_I4 ? BUILD(body, find_vector_opcode(VECTOR_TRUNCATE_TO_INT32, from), storage, vector)
                               : NULL;
    default: return NULL;
    }
}

static bool fits_32_bits(const Vectoriser *vectoriser, const Location *value) {
    Range range = value_range(&vectoriser->loops->values, value);
    return range.low >= INT32_MIN && range.high <= INT32_MAX;
}

static Location *widen_binary(Vectoriser *vectoriser, const Instruction *instruction, VectorOperation operation,
                              Lane lane) {
    Location *const *sources = instruction->sources;
    Location *a = widen(vectoriser, sources[0]);
    Location *b = widen(vectoriser, sources[1]);
    if (operation != VECTOR_MULTIPLY) return build_operation(&vectoriser->body, operation, lane, a, b);
    if (lane == LANE_I8 && fits_32_bits(vectoriser, sources[0]) && fits_32_bits(vectoriser, sources[1]))
        return BUILD(&vectoriser->body, OP_VPMULDQ, a->storage, a, b);
    return build_product(&vectoriser->body, lane, a, b);
}

// Null if AVX2 has nothing for it.
static Location *widen_instruction(Vectoriser *vectoriser, const Instruction *instruction) {
    const VectorBuilder *body = &vectoriser->body;
    Location *const *sources = instruction->sources;
    Lane lane = lane_for(vectoriser, instruction->destination->storage);
    switch (instruction->op) {
    case OP_PHI: return widen_join(vectoriser, instruction, lane);
    case OP_SELECT: return widen_select(vectoriser, instruction, lane);
    case OP_COMPARE: return build_negation(body, lane, condition_mask(vectoriser, instruction, lane_size(lane)));
    case OP_ADD: return widen_binary(vectoriser, instruction, VECTOR_ADD, lane);
    case OP_SUB: return widen_binary(vectoriser, instruction, VECTOR_SUBTRACT, lane);
    case OP_MUL: return widen_binary(vectoriser, instruction, VECTOR_MULTIPLY, lane);
    case OP_AND: return widen_binary(vectoriser, instruction, VECTOR_AND, lane);
    case OP_OR: return widen_binary(vectoriser, instruction, VECTOR_OR, lane);
    case OP_XOR: return widen_binary(vectoriser, instruction, VECTOR_XOR, lane);
    case OP_DIV:
    case OP_UDIV:
    case OP_REM:
    case OP_UREM:
        return lane_is_float(lane) ? widen_binary(vectoriser, instruction, VECTOR_DIVIDE, lane)
                                   : widen_division(vectoriser, instruction, lane);
    case OP_SHL:
    case OP_SHR:
    case OP_USHR:
    case OP_ROTATE_LEFT: return widen_shift(vectoriser, instruction, lane);
    case OP_FMA: {
        Location *a = widen(vectoriser, sources[0]);
        Location *b = widen(vectoriser, sources[1]);
        return BUILD(body, find_vector_opcode(VECTOR_MULTIPLY_ADD, lane), a->storage, a, b,
                     widen(vectoriser, sources[2]));
    }
    default:
        return instruction->source_count == 1 && location_is_value(sources[0])
                   ? widen_unary(vectoriser, instruction, lane)
                   : NULL;
    }
}

static Location *widen_counter(Vectoriser *vectoriser, Carried *counter, Storage storage, Lane lane) {
    const VectorBuilder *setup = &vectoriser->setup;
    Location *numbers[MOST_VECTOR_SOURCES];
    for (uint32_t i = 0; i < vectoriser->lane_count; i++)
        numbers[i] = new_integer(setup->function, counter->step->storage, i);
    Location *start = build_broadcast(setup, storage, lane, value_at_start(vectoriser, counter->phi->destination));
    Location *indexes = build_instruction(setup, OP_VECTOR_OF, storage, vectoriser->lane_count, numbers);
    Location *offsets = build_product(setup, lane, indexes, build_broadcast(setup, storage, lane, counter->step));
    return counter->lanes = build_operation(setup, VECTOR_ADD, lane, start, offsets);
}

Location *widen(Vectoriser *vectoriser, Location *value) {
    bool is_number =
        value->storage != STORAGE_REF && value->storage != STORAGE_BYREF && !storage_is_vector(value->storage);
    if (!is_number || lane_size_for(vectoriser, value->storage) > vectoriser->mask_size) refuse(vectoriser);
    if (vectoriser->has_refused) return constant_for(vectoriser, STORAGE_I4, 0);
    Location *vector = location_is_variable(value) ? map_get(&vectoriser->widened, value->id) : NULL;
    if (vector) return vector;
    Lane lane = lane_for(vectoriser, value->storage);
    Storage storage = storage_for(vectoriser, lane_size(lane));
    Carried *counter = carried_as(vectoriser, value);
    if (is_fixed(vectoriser, value))
        vector = build_broadcast(&vectoriser->setup, storage, lane, value);
    else if (counter)
        vector = counter->step ? widen_counter(vectoriser, counter, storage, lane) : NULL;
    else
        vector = widen_instruction(vectoriser, value_definition(&vectoriser->loops->values, value));
    if (!vector) {
        refuse(vectoriser);
        return constant_for(vectoriser, STORAGE_I4, 0);
    }
    if (location_is_variable(value)) map_put(vectoriser->loops->scratch, &vectoriser->widened, value->id, vector);
    return vector;
}
