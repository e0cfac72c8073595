// Math and MathF. CoreCLR calls the C library for these with no special cases of its own, so the results are the same.
#include <math.h>

#define UNARY(name)                                    \
    double pencil_##name(double x) { return name(x); } \
    float pencil_##name##f(float x) { return name##f(x); }

#define BINARY(name)                                                \
    double pencil_##name(double x, double y) { return name(x, y); } \
    float pencil_##name##f(float x, float y) { return name##f(x, y); }

UNARY(acos)
UNARY(acosh)
UNARY(asin)
UNARY(asinh)
UNARY(atan)
UNARY(atanh)
UNARY(cbrt)
UNARY(ceil)
UNARY(cos)
UNARY(cosh)
UNARY(exp)
UNARY(floor)
UNARY(log)
UNARY(log10)
UNARY(log2)
UNARY(sin)
UNARY(sinh)
UNARY(sqrt)
UNARY(tan)
UNARY(tanh)
BINARY(atan2)
BINARY(fmod)
BINARY(pow)

double pencil_fma(double x, double y, double z) { return fma(x, y, z); }
float pencil_fmaf(float x, float y, float z) { return fmaf(x, y, z); }

double pencil_modf(double x, double *whole) { return modf(x, whole); }
float pencil_modff(float x, float *whole) { return modff(x, whole); }

void pencil_sincos(double x, double *sine, double *cosine) { sincos(x, sine, cosine); }
void pencil_sincosf(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
