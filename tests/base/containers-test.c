#include "base/bitset.h"
#include "base/buffer.h"
#include "base/map.h"
#include "base/vector.h"
#include "tests/support/unit.h"

TEST(arena_gives_zeroed_aligned_disjoint_memory_even_after_a_reset) {
    enum { COUNT = 300 };
    Arena arena = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 3; round++) {
        uint8_t *pieces[COUNT];
        size_t sizes[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            sizes[i] = i == COUNT / 2 ? 3 << 20 : random_below(&seed, 500);
            pieces[i] = arena_allocate(&arena, sizes[i]);
            assert_int_equal((uintptr_t)pieces[i] % 8, 0);
            assert_true(!sizes[i] || (!pieces[i][0] && memcmp(pieces[i], pieces[i] + 1, sizes[i] - 1) == 0));
            memset(pieces[i], (uint8_t)i, sizes[i]);
        }
        for (size_t i = 0; i < COUNT; i++)
            assert_true(!sizes[i] || (pieces[i][0] == (uint8_t)i && pieces[i][sizes[i] - 1] == (uint8_t)i));
        arena_reset(&arena);
    }
    arena_free(&arena);
}

TEST(for_each_sees_items_pushed_meanwhile_and_obeys_break_and_continue) {
    Arena arena = {0};
    IndexList numbers = {0};
    PUSH(&arena, &numbers, 0);
    uint32_t sum = 0;
    FOR_EACH (number, &numbers) {
        PUSH(&arena, &numbers, number + 1);
        if (number % 2) continue;
        if (number == 100) break;
        sum += number;
    }
    assert_int_equal(sum, 2450);
    assert_int_equal(POP(&numbers), 101);
    assert_int_equal(numbers.count, 101);
    arena_free(&arena);
}

TEST(maps_agree_with_an_array) {
    enum { KEY_COUNT = 1000 };
    static char values[KEY_COUNT];
    void *expected[KEY_COUNT] = {0};
    Arena arena = {0};
    Map by_number = {0};
    BytesMap by_text = {0};
    uint64_t seed = 2;
    for (int step = 0; step < 20000; step++) {
        uint64_t key = random_below(&seed, KEY_COUNT);
        const char *text = arena_format(&arena, "%.0u", (unsigned)key); // Zero is the empty string.
        assert_ptr_equal(map_get(&by_number, key << 32), expected[key]);
        assert_ptr_equal(string_map_get(&by_text, text), expected[key]);
        expected[key] = random_below(&seed, 5) ? &values[random_below(&seed, KEY_COUNT)] : NULL;
        map_put(&arena, &by_number, key << 32, expected[key]);
        string_map_put(&arena, &by_text, text, expected[key]);
    }
    arena_free(&arena);
}

TEST(bitsets_agree_with_an_array) {
    Arena arena = {0};
    uint64_t seed = 3;
    for (uint32_t bound = 1; bound <= 200; bound++) {
        bool *expected = NEW_ARRAY(&arena, bool, bound);
        Bitset set = bitset_new(&arena, bound);
        for (int step = 0; step < 40; step++) {
            uint32_t bit = random_below(&seed, bound);
            Bitset single = bitset_new(&arena, bound);
            bitset_add(single, bit);
            assert_int_equal(bitset_add_all(set, single), !expected[bit]);
            expected[bit] = random_below(&seed, 3);
            if (!expected[bit]) bitset_remove(set, bit);
        }
        bool *found = NEW_ARRAY(&arena, bool, bound);
        FOR_EACH_BIT (bit, set) found[bit] = bitset_has(set, bit);
        assert_memory_equal(found, expected, bound);
    }
    arena_free(&arena);
}

TEST(a_buffer_appends_little_endian_and_ends_with_a_nul) {
    Arena arena = {0};
    Buffer buffer = {.arena = &arena};
    assert_string_equal(buffer_text(&buffer), "");
    buffer_append_integer(&buffer, 0x636261, 3);
    buffer_format(&buffer, "%0100d", 7);
    assert_int_equal(strlen(buffer_text(&buffer)), 103);
    assert_memory_equal(buffer.bytes, "abc0", 4);
    buffer_align(&buffer, 16);
    assert_int_equal(buffer.size, 112);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arena_gives_zeroed_aligned_disjoint_memory_even_after_a_reset),
        cmocka_unit_test(for_each_sees_items_pushed_meanwhile_and_obeys_break_and_continue),
        cmocka_unit_test(maps_agree_with_an_array),
        cmocka_unit_test(bitsets_agree_with_an_array),
        cmocka_unit_test(a_buffer_appends_little_endian_and_ends_with_a_nul),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
