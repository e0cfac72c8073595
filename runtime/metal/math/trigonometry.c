// The x87's own sine reduces its argument with too short a pi, so only its arctangent is used.
#include "runtime/metal/math/extended.h"

typedef unsigned __int128 Wide;

// The binary digits of 2 / pi, after two words of zeros.
static const uint64_t two_over_pi[] = {0,
                                       0,
                                       0xa2f9836e4e441529,
                                       0xfc2757d1f534ddc0,
                                       0xdb6295993c439041,
                                       0xfe5163abdebbc561,
                                       0xb7246e3a424dd2e0,
                                       0x06492eea09d1921c,
                                       0xfe1deb1cb129a73e,
                                       0xe88235f52ebb4484,
                                       0xe99c7026b45f7e41,
                                       0x3991d639835339f4,
                                       0x9c845f8bbdf9283b,
                                       0x1ff897ffde05980f,
                                       0xef2f118b5a0a6d1f,
                                       0x6d367ecf27cb09b7,
                                       0x4f463f669e5fea2d,
                                       0x7527bac7ebe5f17b,
                                       0x3d0739f78a5292ea,
                                       0x6bfb5fb11f8d5d08,
                                       0x56033046fc7b6bab,
                                       0xf0cfbc209af4361d};

// An angle is so many quarter turns, and a rest of at most an eighth of a turn either way.
typedef struct Angle {
    uint32_t quarters;
    Extended rest;
} Angle;

// The 64 digits from the one that is worth 2^-position.
static uint64_t digits_at(int position) {
    int index = (position + 127) / 64, shift = (position + 127) % 64;
    return (uint64_t)(((Wide)two_over_pi[index] << 64 | two_over_pi[index + 1]) << shift >> 64);
}

// Payne and Hanek's method: only those digits of 2 / pi are multiplied that count for less than a whole turn.
static Angle reduce(Extended x) {
    if (!(magnitude(x) > PI / 4 && magnitude(x) < INFINITE)) return (Angle){0, magnitude(x) == INFINITE ? INVALID : x};
    Extended exponent;
    uint64_t whole = (uint64_t)(int64_t)(split_exponent(magnitude(x), &exponent) * 0x1p52L);
    int first = (int)exponent - 52 - 1;
    Wide low = (Wide)whole * digits_at(first + 128);
    Wide high = (Wide)whole * ((Wide)digits_at(first) << 64 | digits_at(first + 64)) + (low >> 64);
    uint32_t quarters = (uint32_t)((high + ((Wide)1 << 125)) >> 126);
    Wide fraction = high << 2 | (uint64_t)low >> 62;
    Extended rest =
        ((Extended)(int64_t)(fraction >> 64) + (Extended)(uint64_t)fraction * 0x1p-64L) * 0x1p-64L * (PI / 2);
    return x < 0 ? (Angle){-quarters, -rest} : (Angle){quarters, rest};
}

// The series of the cosine less one, or with `odd` set, that of sin(x) / x less one.
static Extended series_tail(Extended x, int odd) {
    Extended tail = 0;
    for (int n = 20 + odd; n >= 2; n -= 2) tail = -(1 + tail) * (x * x) / (n * (n - 1));
    return tail;
}

static Extended sine_of(Angle angle, uint32_t more_quarters) {
    uint32_t quarters = angle.quarters + more_quarters;
    Extended x = angle.rest;
    Extended value = quarters % 2 ? 1 + series_tail(x, 0) : with_sign(x + x * series_tail(x, 1), x);
    return quarters & 2 ? -value : value;
}

static Extended sine(Extended x) { return sine_of(reduce(x), 0); }
static Extended cosine(Extended x) { return sine_of(reduce(x), 1); }

static Extended tangent(Extended x) {
    Angle angle = reduce(x);
    return sine_of(angle, 0) / sine_of(angle, 1);
}

static Extended angle_of(Extended y, Extended x) {
    __asm__("fpatan" : "+t"(x) : "u"(y) : "st(1)");
    return x;
}

static Extended inverse_tangent(Extended x) { return angle_of(x, 1); }
static Extended inverse_sine(Extended x) { return angle_of(x, square_root((1 - x) * (1 + x))); }
static Extended inverse_cosine(Extended x) { return angle_of(square_root((1 - x) * (1 + x)), x); }

UNARY(sin, sine)
UNARY(cos, cosine)
UNARY(tan, tangent)
UNARY(asin, inverse_sine)
UNARY(acos, inverse_cosine)
UNARY(atan, inverse_tangent)
BINARY(atan2, angle_of)

void pencil_sincos(double x, double *sin, double *cos) { *sin = pencil_sin(x), *cos = pencil_cos(x); }
void pencil_sincosf(float x, float *sin, float *cos) { *sin = pencil_sinf(x), *cos = pencil_cosf(x); }
