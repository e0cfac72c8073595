// What the compiler needs of <math.h>, to fold constants.
#include <math.h>

// In runtime/metal/math.
double pencil_sqrt(double x);
double pencil_fma(double x, double y, double z);
float pencil_fmaf(float x, float y, float z);

double sqrt(double x) { return pencil_sqrt(x); }
double fma(double x, double y, double z) { return pencil_fma(x, y, z); }
float fmaf(float x, float y, float z) { return pencil_fmaf(x, y, z); }

double nearbyint(double x) {
    long double value = x;
    __asm__("frndint" : "+t"(value));
    return (double)value;
}

double frexp(double x, int *exponent) {
    *exponent = 0;
    if (x == 0 || !isfinite(x)) return x;
    long double significand, power;
    __asm__("fxtract" : "=t"(significand), "=u"(power) : "0"((long double)x));
    *exponent = (int)power + 1;
    return (double)(significand / 2);
}
