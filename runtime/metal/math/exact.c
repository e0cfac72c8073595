// The functions that IEEE 754 allows only one result.
#include "runtime/metal/math/extended.h"

#include <emmintrin.h>

typedef unsigned __int128 Wide;

enum { REMAINDER_IS_PARTIAL = 1 << 10 };

static Extended round_down(Extended x) {
    Extended near = nearest_whole(x);
    return near > x ? near - 1 : near;
}

static Extended round_up(Extended x) { return -round_down(-x); }

static Extended remainder_of(Extended x, Extended y) {
    uint16_t status;
    // NOLINTNEXTLINE(bugprone-infinite-loop): it does not see the output.
    do __asm__("fprem; fnstsw %1" : "+t"(x), "=a"(status) : "u"(y));
    while (status & REMAINDER_IS_PARTIAL);
    return x;
}

UNARY(floor, round_down)
UNARY(ceil, round_up)
BINARY(fmod, remainder_of)

double pencil_sqrt(double x) { return _mm_sqrt_pd(_mm_set1_pd(x))[0]; }
float pencil_sqrtf(float x) { return _mm_sqrt_ss(_mm_set_ss(x))[0]; }

double pencil_modf(double x, double *whole) {
    *whole = (double)with_sign(round_down(magnitude(x)), x);
    return (double)with_sign(*whole == x ? 0 : x - *whole, x);
}

float pencil_modff(float x, float *whole) {
    double wide;
    float fraction = (float)pencil_modf(x, &wide);
    *whole = (float)wide;
    return fraction;
}

// digits * 2^exponent
typedef struct Term {
    Wide digits;
    int exponent;
    bool is_negative;
} Term;

// With 53 digits.
static Term term_of(Extended x) {
    Extended exponent;
    Extended significand = split_exponent(magnitude(x), &exponent);
    return (Term){(uint64_t)(int64_t)(significand * 0x1p52L), (int)exponent - 52, x < 0};
}

// The last digit that is kept records whether any were lost, so that a later rounding is still right.
static Wide shift_with_sticky(Wide digits, int count) {
    if (count >= 128) return digits != 0;
    return digits >> count | (digits >> count << count != digits);
}

// The result has two digits more than a double needs, or is exact.
static Extended fused(Extended x, Extended y, Extended z) {
    if (x * y == 0 || z == 0 || !(magnitude(x * y + z) < INFINITE))
        return z == 0 && x * y != 0 ? (double)x * (double)y : x * y + z;
    Term a = term_of(x), b = term_of(y), c = term_of(z);
    Term large = {a.digits * b.digits << 20, a.exponent + b.exponent - 20, a.is_negative != b.is_negative};
    Term small = {c.digits << 72, c.exponent - 72, c.is_negative};
    if (large.exponent < small.exponent) {
        Term other = large;
        large = small, small = other;
    }
    Wide addend = shift_with_sticky(small.digits, large.exponent - small.exponent);
    Wide sum = large.is_negative == small.is_negative ? large.digits + addend : large.digits - addend;
    if (!sum) return 0;
    bool has_flipped = sum >> 127;
    if (has_flipped) sum = -sum;
    int excess = sum >> 64 ? 64 - __builtin_clzll((uint64_t)(sum >> 64)) : 0;
    Extended result = times_power_of_two((uint64_t)shift_with_sticky(sum, excess), large.exponent + excess);
    return large.is_negative != has_flipped ? -result : result;
}

double pencil_fma(double x, double y, double z) { return (double)fused(x, y, z); }
float pencil_fmaf(float x, float y, float z) { return (float)fused(x, y, z); }
