// Exponentials, logarithms, powers and the hyperbolic functions.
#include "runtime/metal/math/extended.h"

// The first has 40 bits, so its product with an exponent is exact.
#define LN2_HIGH 0xb17217f7d1p-40L
#define LN2_LOW 0xcf79abc9e3b39803fp-108L
#define LN2 (LN2_HIGH + LN2_LOW)
#define LOG10_E 0.434294481903251827651128918916605082L

// Beyond this, e to that power is outside the range of a double.
enum { LARGEST_EXPONENT = 2000 };

// A number with more digits than an Extended holds.
typedef struct Sum {
    Extended high, low;
} Sum;

// Knuth's two-sum.
static Sum exact_sum(Extended a, Extended b) {
    Extended high = a + b, part = high - a;
    return (Sum){high, (a - (high - part)) + (b - part)};
}

static Extended upper_half(Extended x) {
    Extended spread = x * (0x1p32L + 1);
    return spread - (spread - x);
}

// Dekker's product.
static Sum exact_product(Extended a, Extended b) {
    Extended a1 = upper_half(a), a2 = a - a1, b1 = upper_half(b), b2 = b - b1, high = a * b;
    return (Sum){high, ((a1 * b1 - high) + a1 * b2 + a2 * b1) + a2 * b2};
}

// e^x - 1 by its series, for x within a half of zero.
static Extended small_exp_minus_one(Extended x) {
    Extended tail = 0;
    for (int n = 18; n >= 2; n--) tail = (1 + tail) * x / n;
    return x + x * tail;
}

static Extended exp_of_sum(Sum x) {
    if (!(magnitude(x.high) < LARGEST_EXPONENT)) return x.high < 0 ? 0 : x.high * INFINITE;
    Extended twos = nearest_whole(x.high / LN2);
    return times_power_of_two(1 + small_exp_minus_one((x.high - twos * LN2_HIGH) + (x.low - twos * LN2_LOW)), twos);
}

static Extended exponential(Extended x) { return exp_of_sum((Sum){x, 0}); }
static Extended exp_minus_one(Extended x) { return magnitude(x) < 0.5L ? small_exp_minus_one(x) : exponential(x) - 1; }

// atanh(s) - s by its series, for s below 0.18.
static Extended atanh_tail(Extended s) {
    Extended tail = 0;
    for (int n = 29; n >= 3; n -= 2) tail = (tail + 1.0L / n) * (s * s);
    return s * tail;
}

// x is positive and finite. It is m 2^twos with m near 1, and the result is ln m = 2 atanh((m - 1) / (m + 1)).
static Sum log_of_significand(Extended x, Extended *twos) {
    Extended m = split_exponent(x, twos);
    if (m * m > 2) m /= 2, *twos += 1;
    Sum divisor = exact_sum(m, 1);
    Extended s = (m - 1) / divisor.high;
    Sum product = exact_product(s, divisor.high);
    Extended error = ((m - 1 - product.high) - product.low - s * divisor.low) / divisor.high;
    return exact_sum(2 * s, 2 * (error * (1 + s * s) + atanh_tail(s)));
}

static Sum precise_log(Extended x) {
    if (!(x > 0 && x < INFINITE)) return (Sum){x == 0 ? -INFINITE : x < 0 ? INVALID : x, 0};
    Extended twos;
    Sum rest = log_of_significand(x, &twos);
    Sum sum = exact_sum(twos * LN2_HIGH, rest.high);
    return exact_sum(sum.high, sum.low + rest.low + twos * LN2_LOW);
}

static Extended logarithm(Extended x) { return precise_log(x).high; }
static Extended logarithm2(Extended x) { return logarithm(x) / LN2; }
static Extended logarithm10(Extended x) { return logarithm(x) * LOG10_E; }

static Extended log_one_plus(Extended x) {
    Sum sum = exact_sum(1, x);
    return logarithm(sum.high) + (sum.high > 0 && sum.high < INFINITE ? sum.low / sum.high : 0);
}

static Extended positive_power(Extended x, Extended y) {
    if (x == 1) return 1;
    Sum log = precise_log(x);
    if (!(magnitude(y * log.high) < LARGEST_EXPONENT)) return exponential(y * log.high);
    Sum product = exact_product(y, log.high);
    return exp_of_sum((Sum){product.high, product.low + y * log.low});
}

// A whole power that fits a significand may lie just between two doubles, where only the exact value rounds rightly.
static bool find_exact_power(Extended x, Extended y, Extended *result) {
    if (!(y >= 1 && y <= 64)) return false;
    Sum product = {x, 0};
    for (int i = (int)y; i > 1 && product.low == 0; i--) product = exact_product(product.high, x);
    *result = product.high;
    return product.low == 0 && x != 0;
}

// The special cases are those of C17, F.10.4.4.
static Extended power(Extended x, Extended y) {
    if (y == 0 || x == 1) return 1;
    if (__builtin_isunordered(x, y)) return x + y;
    bool is_whole = nearest_whole(y) == y;
    if (x < 0 && x > -INFINITE && !is_whole) return INVALID;
    Extended result;
    if (is_whole && find_exact_power(x, y, &result)) return result;
    result = positive_power(magnitude(x), y);
    return is_whole && nearest_whole(y / 2) != y / 2 ? with_sign(result, x) : result;
}

static Extended cube_root(Extended x) {
    if (x == 0 || !(magnitude(x) < INFINITE)) return x;
    Extended root = with_sign(exponential(logarithm(magnitude(x)) / 3), x);
    return root - (root - x / (root * root)) / 3;
}

static Extended hyperbolic_sine(Extended x) {
    Extended grown = exp_minus_one(magnitude(x));
    return with_sign(grown < INFINITE ? (grown + grown / (grown + 1)) / 2 : grown, x);
}

static Extended hyperbolic_cosine(Extended x) {
    Extended grown = exponential(magnitude(x));
    return (grown + 1 / grown) / 2;
}

static Extended hyperbolic_tangent(Extended x) {
    Extended grown = exp_minus_one(2 * magnitude(x));
    return with_sign(grown == INFINITE ? 1 : grown / (grown + 2), x);
}

static Extended inverse_sinh(Extended x) {
    if (magnitude(x) == INFINITE) return x;
    return with_sign(log_one_plus(magnitude(x) + x * x / (1 + square_root(1 + x * x))), x);
}

static Extended inverse_cosh(Extended x) {
    return x < 1 ? INVALID : log_one_plus(x - 1 + square_root((x - 1) * (x + 1)));
}

static Extended inverse_tanh(Extended x) {
    return magnitude(x) > 1 ? INVALID : with_sign(log_one_plus(2 * magnitude(x) / (1 - magnitude(x))) / 2, x);
}

UNARY(exp, exponential)
UNARY(log, logarithm)
UNARY(log2, logarithm2)
UNARY(log10, logarithm10)
UNARY(cbrt, cube_root)
UNARY(sinh, hyperbolic_sine)
UNARY(cosh, hyperbolic_cosine)
UNARY(tanh, hyperbolic_tangent)
UNARY(asinh, inverse_sinh)
UNARY(acosh, inverse_cosh)
UNARY(atanh, inverse_tanh)
BINARY(pow, power)
