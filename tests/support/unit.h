// cmocka, with the headers that it needs first, and repeatable random numbers.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define assert_contains(text, part)                                                                               \
    do {                                                                                                          \
        const char *whole = (text);                                                                               \
        if (!whole || !strstr(whole, part)) fail_msg("\"%s\" does not contain \"%s\"", whole ? whole : "", part); \
    } while (0)

// SplitMix64. Any seed will do.
static inline uint64_t random_bits(uint64_t *seed) {
    uint64_t bits = *seed += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

static inline uint32_t random_below(uint64_t *seed, size_t limit) { return (uint32_t)(random_bits(seed) % limit); }

#define RANDOM_ITEM(seed, array) ((array)[random_below(seed, sizeof(array) / sizeof((array)[0]))])
#define RANDOM_MEMBER(seed, vector) ((vector)->items[random_below(seed, (vector)->count)])
