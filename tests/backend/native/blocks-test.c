// A static file's memmove, memset, memcmp and strlen, against loops over bytes, at all small sizes and alignments.
#include <stdlib.h>
#include <string.h>

#include "abi/image.h"
#include "tests/support/unit.h"

static Image tested_image;
#define pencil_image tested_image
#define memmove tested_move
#define memcpy tested_copy
#define memset tested_fill
#define memcmp tested_compare
#define strlen tested_length
#include "runtime/c-library/static/blocks.c"      // NOLINT(bugprone-suspicious-include)
#include "runtime/c-library/static/text-length.c" // NOLINT(bugprone-suspicious-include)

enum { LARGEST = 700, ROOM = 2 * LARGEST + 128 };

static uint8_t actual[ROOM], expected[ROOM];

static uint8_t original(size_t index) { return (uint8_t)(index % 251 + 1); }

static void start_again(void) {
    for (size_t i = 0; i < ROOM; i++) actual[i] = expected[i] = original(i);
}

static void check_size(size_t size, size_t to, size_t from) {
    start_again();
    for (size_t i = 0; i < size; i++) expected[to + i] = original(from + i);
    assert_ptr_equal(tested_move(actual + to, actual + from, size), actual + to);
    assert_memory_equal(actual, expected, ROOM);

    for (size_t i = 0; i < size; i++) expected[to + i] = 0xfe;
    assert_ptr_equal(tested_fill(actual + to, 0x1fe, size), actual + to);
    assert_memory_equal(actual, expected, ROOM);

    actual[to + size] = 0;
    assert_int_equal(tested_length((const char *)actual + to), size);
    assert_int_equal(tested_compare(actual + to, expected + to, size), 0);
    assert_true(tested_compare(actual + to, expected + to, size + 1 + from % 64) < 0);
}

TEST(they_agree_with_loops_over_bytes) {
    for (uint32_t level = CPU_BASELINE; level <= (__builtin_cpu_supports("avx2") ? CPU_X86_64_V3 : CPU_BASELINE);
         level++) {
        tested_image.cpu_level = level;
        for (size_t size = 0; size < LARGEST; size++) {
            for (size_t shift = 0; shift < 40; shift += 1 + size % 3) {
                size_t distance = shift % 2 ? shift : (shift * 37 + size) % (LARGEST - 40);
                check_size(size, shift, shift + distance);
                check_size(size, shift + distance, shift);
            }
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(they_agree_with_loops_over_bytes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
