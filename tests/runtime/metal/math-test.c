// A kernel's Math against the C library's long double functions, on special values and on random ones of every size.
#include <math.h>

#include "tests/support/unit.h"

// NOLINTBEGIN(bugprone-suspicious-include)
#include "runtime/metal/math/exact.c"
#include "runtime/metal/math/exponentials.c"
#include "runtime/metal/math/trigonometry.c"
// NOLINTEND(bugprone-suspicious-include)

enum { SAMPLE_COUNT = 20000 };

static const double specials[] = {0,        -0.0,      1,          -1,       0.5,       -0.5,      2,
                                  -2,       3,         -3,         10,       1000,      0x1p-1074, -0x1p-1074,
                                  0x1p1023, -0x1p1023, 0x1p53 + 2, INFINITY, -INFINITY, NAN};

// Its first few give each pair of special values.
static double sample(uint64_t *random, uint32_t index, bool is_second) {
    const uint32_t count = sizeof specials / sizeof *specials;
    if (index < count * count) return specials[is_second ? index / count : index % count];
    uint64_t bits = random_bits(random);
    double value;
    memcpy(&value, &bits, sizeof value);
    if (index % 4 == 0) return value;
    value = ldexp((double)(int64_t)bits, (int)random_below(random, 16) - 71);
    return index % 4 == 1 && is_second ? round(value) : value;
}

// It must be the nearest double, unless the true value is almost half way to the next.
static void expect_near(const char *name, double x, double y, double actual, long double exact) {
    double nearest = (double)exact;
    if (isnan(nearest) ? isnan(actual) : actual == nearest && !signbit(actual) == !signbit(nearest)) return;
    if (actual != nearest && nextafter(nearest, actual) == actual &&
        fabsl(actual - exact) < 0.51L * fabs(actual - nearest))
        return;
    fail_msg("%s(%a, %a) is %a, not %a", name, x, y, actual, nearest);
}

#define EXPECT_UNARY(name) expect_near(#name, x, 0, pencil_##name(x), name##l(x))
#define EXPECT_BINARY(name) expect_near(#name, x, y, pencil_##name(x, y), name##l(x, y))

TEST(rounds_to_the_nearest_double) {
    uint64_t random = 1;
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++) {
        double x = sample(&random, i, false), y = sample(&random, i, true);
        EXPECT_UNARY(sin), EXPECT_UNARY(cos), EXPECT_UNARY(tan), EXPECT_UNARY(asin), EXPECT_UNARY(acos);
        EXPECT_UNARY(atan), EXPECT_UNARY(sinh), EXPECT_UNARY(cosh), EXPECT_UNARY(tanh), EXPECT_UNARY(asinh);
        EXPECT_UNARY(acosh), EXPECT_UNARY(atanh), EXPECT_UNARY(exp), EXPECT_UNARY(log), EXPECT_UNARY(log2);
        EXPECT_UNARY(log10), EXPECT_UNARY(cbrt), EXPECT_UNARY(sqrt), EXPECT_UNARY(floor), EXPECT_UNARY(ceil);
        EXPECT_BINARY(atan2), EXPECT_BINARY(pow), EXPECT_BINARY(fmod);
    }
}

TEST(is_exact_where_ieee_754_says_so) {
    uint64_t random = 2;
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++) {
        double x = sample(&random, i, false), y = sample(&random, i, true), whole, wanted;
        double z = i % 3 ? sample(&random, i * 7 % SAMPLE_COUNT, false) : -x * y;
        expect_near("fma", x, y, pencil_fma(x, y, z), fma(x, y, z));
        expect_near("fmaf", x, y, pencil_fmaf((float)x, (float)y, (float)z), fmaf((float)x, (float)y, (float)z));
        expect_near("modf", x, 0, pencil_modf(x, &whole), modf(x, &wanted));
        expect_near("the whole of modf", x, 0, whole, wanted);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(rounds_to_the_nearest_double),
                                       cmocka_unit_test(is_exact_where_ieee_754_says_so)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
