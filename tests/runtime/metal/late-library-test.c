// The C library that a kernel's late compiler has, against the real one, on random texts and numbers.
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/unit.h"

// clang-format off
#define OWN_FUNCTIONS(X)                                                                                              \
    X(strnlen) X(strncmp) X(strcmp) X(strncasecmp) X(strcasecmp) X(strchr) X(memrchr) X(strrchr) X(strspn) X(strcspn) \
    X(memmem) X(strstr) X(strsep) X(stpcpy) X(strdup) X(strtoull) X(strtol) X(vsnprintf) X(snprintf) X(sqrt) X(fma)   \
    X(fmaf) X(nearbyint) X(frexp) X(__ctype_tolower_loc)
// clang-format on
#define DECLARE(name) \
    static __typeof__(name) own_##name __attribute__((unused)), *const real_##name __attribute__((unused)) = name;
OWN_FUNCTIONS(DECLARE)

#define strnlen own_strnlen
#define strncmp own_strncmp
#define strcmp own_strcmp
#define strncasecmp own_strncasecmp
#define strcasecmp own_strcasecmp
#define strchr own_strchr
#define memrchr own_memrchr
#define strrchr own_strrchr
#define strspn own_strspn
#define strcspn own_strcspn
#define memmem own_memmem
#define strstr own_strstr
#define strsep own_strsep
#define stpcpy own_stpcpy
#define strdup own_strdup
#define strtoull own_strtoull
#define strtol own_strtol
#define vsnprintf own_vsnprintf
#define snprintf own_snprintf
#define sqrt own_sqrt
#define fma own_fma
#define fmaf own_fmaf
#define nearbyint own_nearbyint
#define frexp own_frexp
#define __ctype_tolower_loc own___ctype_tolower_loc // NOLINT(bugprone-reserved-identifier)

// NOLINTBEGIN(bugprone-suspicious-include)
#include "runtime/metal/math/exact.c"

#include "late/metal/arithmetic.c"
#include "late/metal/format.c"
#include "late/metal/text.c"
// NOLINTEND(bugprone-suspicious-include)

enum { SAMPLE_COUNT = 20000, LONGEST = 24 };

#define AGREES(name, ...) assert_true(own_##name(__VA_ARGS__) == real_##name(__VA_ARGS__))
#define ORDERS_ALIKE(name, ...) assert_int_equal(sign_of(own_##name(__VA_ARGS__)), sign_of(real_##name(__VA_ARGS__)))

static int sign_of(int number) { return (number > 0) - (number < 0); }

static void fill(char *text, uint64_t *random, const char *letters, uint32_t longest) {
    for (uint32_t left = random_below(random, longest + 1); left; left--)
        *text++ = letters[random_below(random, (uint32_t)strlen(letters))];
    *text = '\0';
}

static void texts_are_searched_and_compared(void **state) {
    (void)state;
    uint64_t random = 1;
    for (int letter = 0; letter < 256; letter++)
        assert_int_equal((*own___ctype_tolower_loc())[letter], (*real___ctype_tolower_loc())[letter]);
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++) {
        char a[LONGEST + 1], b[LONGEST + 1];
        fill(a, &random, "aAb_\xe9", 6);
        fill(b, &random, "aAb_\xe9", 3);
        size_t most = random_below(&random, 5);
        ORDERS_ALIKE(strcmp, a, b);
        ORDERS_ALIKE(strcasecmp, a, b);
        ORDERS_ALIKE(strncmp, a, b, most);
        ORDERS_ALIKE(strncasecmp, a, b, most);
        AGREES(strnlen, a, most);
        AGREES(strchr, a, *b);
        AGREES(strrchr, a, *b);
        AGREES(strspn, a, b);
        AGREES(strcspn, a, b);
        AGREES(strstr, a, b);
        char *copy = own_strdup(a), *own_rest = copy, *real_rest = a;
        while (real_rest) assert_string_equal(own_strsep(&own_rest, b), real_strsep(&real_rest, b));
        assert_null(own_rest);
        free(copy);
    }
}

static void numbers_are_read_and_written(void **state) {
    (void)state;
    uint64_t random = 2;
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++) {
        char text[LONGEST + 1], own[128], real[128], *own_end, *real_end;
        fill(text, &random, i % 2 ? "0123456789" : " -+00x17fFg", i % 2 ? LONGEST : 5);
        int base = (int[]){0, 10, 16}[i % 3];
        assert_true(own_strtoull(text, &own_end, base) == real_strtoull(text, &real_end, base));
        assert_ptr_equal(own_end, real_end);
        AGREES(strtol, text, NULL, base);

        uint64_t number = random_bits(&random) >> random_below(&random, 64);
        size_t room = 1 + random_below(&random, sizeof own);
#define FORMATTED                                                                                                      \
    "%d %05d %4d%% %u %02x %X %ld %zu %llx %c%.*s|%s", (int)number, -(int)(number % 999), (int8_t)number,              \
        (unsigned)number, (uint8_t)number, (unsigned)number, (long)number, (size_t)number, (unsigned long long)number, \
        'c', (int)(i % 4), text, text
        assert_int_equal(own_snprintf(own, room, FORMATTED), real_snprintf(real, room, FORMATTED));
        assert_string_equal(own, real);
    }
}

static void doubles_are_rounded_and_split(void **state) {
    (void)state;
    uint64_t random = 3;
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++) {
        uint64_t bits = random_bits(&random) >> (i % 7 ? 0 : 12);
        double x = (int8_t)bits / 4.0;
        if (i % 2) memcpy(&x, &bits, sizeof x);
        if (isnan(x)) continue;
        int own_exponent, real_exponent;
        double own[] = {own_nearbyint(x), own_frexp(x, &own_exponent)};
        double real[] = {real_nearbyint(x), real_frexp(x, &real_exponent)};
        assert_memory_equal(own, real, sizeof own);
        assert_int_equal(own_exponent, real_exponent);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(texts_are_searched_and_compared),
                                       cmocka_unit_test(numbers_are_read_and_written),
                                       cmocka_unit_test(doubles_are_rounded_and_split)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
