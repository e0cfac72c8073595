// Math and MathF are worked out with the x87's 64-bit significand and rounded once. The eleven spare bits make
// nearly every double the correctly rounded one.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef long double Extended;

#define PI 3.141592653589793238462643383279502884L
#define INFINITE __builtin_infl()
// What the processor makes of an invalid operation. It is also .NET's NaN.
#define INVALID (-__builtin_nanl(""))

// These define pencil_NAME and pencil_NAMEf by a function of Extended values.
#define UNARY(name, function)                                      \
    double pencil_##name(double x) { return (double)function(x); } \
    float pencil_##name##f(float x) { return (float)function(x); }

#define BINARY(name, function)                                                  \
    double pencil_##name(double x, double y) { return (double)function(x, y); } \
    float pencil_##name##f(float x, float y) { return (float)function(x, y); }

static inline Extended magnitude(Extended x) { return __builtin_fabsl(x); }
static inline Extended with_sign(Extended x, Extended sign) { return __builtin_copysignl(x, sign); }

static inline Extended square_root(Extended x) {
    __asm__("fsqrt" : "+t"(x));
    return x;
}

// Ties go to even.
static inline Extended nearest_whole(Extended x) {
    __asm__("frndint" : "+t"(x));
    return x;
}

static inline Extended times_power_of_two(Extended x, Extended exponent) {
    __asm__("fscale" : "+t"(x) : "u"(exponent));
    return x;
}

// The significand, from 1 up to 2.
static inline Extended split_exponent(Extended x, Extended *exponent) {
    Extended significand, power;
    __asm__("fxtract" : "=t"(significand), "=u"(power) : "0"(x));
    *exponent = power;
    return significand;
}
