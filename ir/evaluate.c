// Which NaN comes out is decided here on the bits, because a C compiler may swap operands and so pick another payload
// than x86 does.
#include "ir/evaluate.h"

#include <math.h>
#include <string.h>

__extension__ typedef __int128 Wide;
__extension__ typedef unsigned __int128 UnsignedWide;

int64_t evaluate_stored(Storage storage, int64_t value) {
    switch (storage) {
    case STORAGE_I1: return (int8_t)value;
    case STORAGE_U1: return (uint8_t)value;
    case STORAGE_I2: return (int16_t)value;
    case STORAGE_U2: return (uint16_t)value;
    case STORAGE_I4: return (int32_t)value;
    case STORAGE_R4: return (uint32_t)value;
    default: return value;
    }
}

double float_from_bits(Storage storage, int64_t bits) {
    if (storage == STORAGE_R4) {
        uint32_t low_bits = (uint32_t)bits;
        float single;
        memcpy(&single, &low_bits, sizeof single);
        return single;
    }
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static int64_t single_to_bits(float single) {
    uint32_t bits;
    memcpy(&bits, &single, sizeof bits);
    return bits;
}

int64_t float_to_bits(Storage storage, double value) {
    if (storage == STORAGE_R4) return single_to_bits((float)value);
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint32_t width_in_bits(Storage storage) { return 8 * storage_size(storage_widened(storage)); }
static uint64_t zero_extended(Storage storage, int64_t value) {
    return width_in_bits(storage) == 32 ? (uint32_t)value : (uint64_t)value;
}
static int64_t least_value(Storage storage) { return width_in_bits(storage) == 32 ? INT32_MIN : INT64_MIN; }

static bool evaluate_division(Opcode op, Storage storage, int64_t a, int64_t b, uint64_t *result) {
    if (b == 0) return false;
    if (op == OP_UDIV || op == OP_UREM) {
        uint64_t dividend = zero_extended(storage, a);
        uint64_t divisor = zero_extended(storage, b);
        *result = op == OP_UDIV ? dividend / divisor : dividend % divisor;
        return true;
    }
    if (a == least_value(storage) && b == -1) return false;
    *result = (uint64_t)(op == OP_DIV ? a / b : a % b);
    return true;
}

static bool fits_signed(Storage storage, Wide exact, uint64_t *result) {
    *result = (uint64_t)exact;
    return exact == evaluate_stored(storage, (int64_t)exact);
}

static bool fits_unsigned(Storage storage, UnsignedWide exact, uint64_t *result) {
    *result = (uint64_t)exact;
    return exact >> width_in_bits(storage) == 0;
}

static uint64_t low_bits(uint64_t value, uint64_t count) { return count < 64 ? value & ~(UINT64_MAX << count) : value; }

static uint64_t move_bits(Opcode op, uint64_t value, uint64_t mask) {
    uint64_t result = 0;
    for (uint64_t dense = 1; mask; mask &= mask - 1, dense <<= 1) {
        uint64_t sparse = mask & -mask;
        if (value & (op == OP_DEPOSIT_BITS ? dense : sparse)) result |= op == OP_DEPOSIT_BITS ? sparse : dense;
    }
    return result;
}

static uint32_t crc32c(uint32_t sum, uint64_t data, uint32_t bit_count) {
    for (uint32_t i = 0; i < bit_count; i++) sum = sum >> 1 ^ ((sum ^ data >> i) & 1 ? 0x82f63b78 : 0);
    return sum;
}

static bool evaluate_integer_pair(Opcode op, Storage storage, int64_t a, int64_t b, uint64_t *result) {
    uint32_t width = width_in_bits(storage);
    uint64_t x = zero_extended(storage, a);
    uint64_t y = zero_extended(storage, b);
    uint32_t count = (uint32_t)y & (width - 1);
    switch (op) {
    case OP_ADD: *result = x + y; return true;
    case OP_SUB: *result = x - y; return true;
    case OP_MUL: *result = x * y; return true;
    case OP_DIV:
    case OP_UDIV:
    case OP_REM:
    case OP_UREM: return evaluate_division(op, storage, a, b, result);
    case OP_MUL_HIGH: *result = (uint64_t)((Wide)a * b >> width); return true;
    case OP_UMUL_HIGH: *result = (uint64_t)((UnsignedWide)x * y >> width); return true;
    case OP_AND: *result = x & y; return true;
    case OP_OR: *result = x | y; return true;
    case OP_XOR: *result = x ^ y; return true;
    case OP_SHL: *result = x << count; return true;
    case OP_SHR: *result = (uint64_t)(a >> count); return true;
    case OP_USHR: *result = x >> count; return true;
    case OP_ROTATE_LEFT: *result = count ? x << count | x >> (width - count) : x; return true;
    case OP_DEPOSIT_BITS:
    case OP_GATHER_BITS: *result = move_bits(op, x, y); return true;
    case OP_BIT_FIELD: *result = (uint8_t)y < width ? low_bits(x >> (uint8_t)y, (uint8_t)(y >> 8)) : 0; return true;
    case OP_LOW_BITS: *result = low_bits(x, (uint8_t)y); return true;
    case OP_CRC32_U1: *result = crc32c((uint32_t)x, y, 8); return true;
    case OP_CRC32_U2: *result = crc32c((uint32_t)x, y, 16); return true;
    case OP_CRC32: *result = crc32c((uint32_t)x, y, width); return true;
    case OP_ADD_CHECKED: return fits_signed(storage, (Wide)a + b, result);
    case OP_SUB_CHECKED: return fits_signed(storage, (Wide)a - b, result);
    case OP_MUL_CHECKED: return fits_signed(storage, (Wide)a * b, result);
    case OP_UADD_CHECKED: return fits_unsigned(storage, (UnsignedWide)x + y, result);
    case OP_USUB_CHECKED: return fits_unsigned(storage, (UnsignedWide)x - y, result);
    case OP_UMUL_CHECKED: return fits_unsigned(storage, (UnsignedWide)x * y, result);
    default: return false;
    }
}

static bool evaluate_integer(Opcode op, Storage to, Storage from, int64_t a, uint64_t *result) {
    uint32_t width = width_in_bits(from);
    uint64_t x = zero_extended(from, a);
    switch (op) {
    case OP_NEG: *result = 0 - x; return true;
    case OP_NOT: *result = ~x; return true;
    case OP_BYTE_SWAP: *result = __builtin_bswap64(x) >> (64 - width); return true;
    case OP_POP_COUNT: *result = (uint64_t)__builtin_popcountll(x); return true;
    case OP_LEADING_ZEROS: *result = x ? (uint32_t)__builtin_clzll(x) - (64 - width) : width; return true;
    case OP_TRAILING_ZEROS: *result = x ? (uint32_t)__builtin_ctzll(x) : width; return true;
    case OP_EXTEND_I1: *result = (uint64_t)evaluate_stored(STORAGE_I1, a); return true;
    case OP_EXTEND_U1: *result = (uint8_t)x; return true;
    case OP_EXTEND_I2: *result = (uint64_t)evaluate_stored(STORAGE_I2, a); return true;
    case OP_EXTEND_U2: *result = (uint16_t)x; return true;
    case OP_EXTEND_I4:
    case OP_NARROW: *result = (uint64_t)evaluate_stored(STORAGE_I4, a); return true;
    case OP_EXTEND_U4: *result = (uint32_t)x; return true;
    case OP_BITCAST: *result = x; return true;
    case OP_INT_TO_FLOAT: // By way of a double, an R4 would be rounded twice.
        *result = (uint64_t)(to == STORAGE_R4 ? single_to_bits((float)a) : float_to_bits(to, (double)a));
        return true;
    default: return false;
    }
}

static uint64_t sign_bit(Storage storage) { return (uint64_t)1 << (width_in_bits(storage) - 1); }
static uint64_t quiet_bit(Storage storage) { return (uint64_t)1 << (storage == STORAGE_R4 ? 22 : 51); }
// What an invalid operation gives: quiet and negative, with no payload.
static uint64_t default_nan(Storage storage) { return ~(quiet_bit(storage) - 1); }

// An R4 may be computed as a double and rounded again: that has more than twice the bits, so the result is the same.
// Only fma is not safe in that way.
static bool compute_float(Opcode op, Storage storage, const double *x, double *result) {
    switch (op) {
    case OP_ADD: *result = x[0] + x[1]; return true;
    case OP_SUB: *result = x[0] - x[1]; return true;
    case OP_MUL: *result = x[0] * x[1]; return true;
    case OP_DIV: *result = x[0] / x[1]; return true;
    case OP_SQRT: *result = sqrt(x[0]); return true;
    case OP_FLOOR: *result = floor(x[0]); return true;
    case OP_CEILING: *result = ceil(x[0]); return true;
    case OP_TRUNCATE: *result = trunc(x[0]); return true;
    case OP_ROUND: *result = nearbyint(x[0]); return true;
    case OP_FMA:
        *result = storage == STORAGE_R4 ? fmaf((float)x[0], (float)x[1], (float)x[2]) : fma(x[0], x[1], x[2]);
        return true;
    default: return false;
    }
}

static bool evaluate_float_arithmetic(Opcode op, Storage storage, const int64_t *sources, uint64_t *result) {
    double values[3] = {0};
    int count = opcode_source_count(op);
    if (count > (int)COUNT_OF(values)) return false;
    for (int i = 0; i < count; i++) values[i] = float_from_bits(storage, sources[i]);
    double value;
    if (!compute_float(op, storage, values, &value)) return false;
    *result = isnan(value) ? default_nan(storage) : (uint64_t)float_to_bits(storage, value);
    // The first NaN among the sources comes through, made quiet.
    for (int i = count - 1; i >= 0; i--)
        if (isnan(values[i])) *result = (uint64_t)sources[i] | quiet_bit(storage);
    return true;
}

static int64_t truncate_to_integer(Storage to, double value) {
    double least = (double)least_value(to);
    return value >= least && value < -least ? (int64_t)value : least_value(to);
}

static bool evaluate_float(Opcode op, Storage to, Storage from, const int64_t *sources, uint64_t *result) {
    uint64_t bits = (uint64_t)sources[0];
    switch (op) {
    case OP_NEG: *result = bits ^ sign_bit(from); return true;
    case OP_ABS: *result = bits & ~sign_bit(from); return true;
    case OP_BITCAST: *result = bits; return true;
    case OP_FLOAT_TO_INT: *result = (uint64_t)truncate_to_integer(to, float_from_bits(from, sources[0])); return true;
    case OP_FLOAT_TO_FLOAT:
        *result = to == from ? bits : (uint64_t)float_to_bits(to, float_from_bits(from, sources[0]));
        return true;
    default: return evaluate_float_arithmetic(op, from, sources, result);
    }
}

bool evaluate(Opcode op, Storage to, Storage from, const int64_t *sources, int64_t *result) {
    int count = opcode_source_count(op);
    if (count < 1 || opcode_is_on_vectors(op) || !storage_size(from)) return false;
    uint64_t bits = 0;
    bool has_result = false;
    if (storage_is_float(from)) {
        has_result = evaluate_float(op, to, from, sources, &bits);
    } else if (count == 1) {
        has_result = evaluate_integer(op, to, from, sources[0], &bits);
    } else {
        has_result = evaluate_integer_pair(op, storage_widened(from), sources[0], sources[1], &bits);
    }
    if (has_result) *result = evaluate_stored(to, (int64_t)bits);
    return has_result;
}

static bool is_unsigned(Condition condition) {
    return condition == CONDITION_ULT || condition == CONDITION_ULE || condition == CONDITION_UGT ||
           condition == CONDITION_UGE;
}

static bool holds(Condition condition, bool is_less, bool is_equal) {
    switch (condition) {
    case CONDITION_EQ: return is_equal;
    case CONDITION_NE: return !is_equal;
    case CONDITION_LT:
    case CONDITION_ULT: return is_less;
    case CONDITION_LE:
    case CONDITION_ULE: return is_less || is_equal;
    case CONDITION_GT:
    case CONDITION_UGT: return !is_less && !is_equal;
    default: return !is_less;
    }
}

bool evaluate_condition(Condition condition, Storage storage, int64_t a, int64_t b) {
    // Sign extension keeps the unsigned order of two I4s.
    if (!storage_is_float(storage))
        return holds(condition, is_unsigned(condition) ? (uint64_t)a < (uint64_t)b : a < b, a == b);
    double x = float_from_bits(storage, a);
    double y = float_from_bits(storage, b);
    if (isunordered(x, y)) return condition == CONDITION_NE || is_unsigned(condition);
    return holds(condition, x < y, x == y);
}
