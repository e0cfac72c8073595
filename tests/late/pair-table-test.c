// The table that late code searches without a lock.
#include <pthread.h>

#include "late/pair-table.c" // NOLINT(bugprone-suspicious-include): only open programs have its object.
#include "tests/support/unit.h"

enum { PAIR_COUNT = 20000 };

typedef struct Race {
    PairTable *table;
    uint32_t added_count, wrong_count;
} Race;

// As in a program: descriptors that lie close together, each with a few small numbers.
static uint64_t key_for(uint32_t index) {
    return pair_key((const void *)(0x10000 + (uintptr_t)index / 7 * 64), index % 7);
}
static const void *value_for(uint32_t index) { return (const void *)((uintptr_t)index + 1); }

TEST(it_finds_what_was_added_and_nothing_else) {
    Arena arena = {0};
    PairTable *table = EMPTY_PAIR_TABLE;
    bool *is_added = NEW_ARRAY(&arena, bool, PAIR_COUNT);
    uint64_t seed = 1;
    for (uint32_t step = 0; step < PAIR_COUNT * 2; step++) {
        uint32_t index = random_below(&seed, PAIR_COUNT);
        assert_ptr_equal(pair_table_find(&table, key_for(index)), is_added[index] ? value_for(index) : NULL);
        if (!is_added[index]) pair_table_add(&arena, &table, key_for(index), value_for(index));
        is_added[index] = true;
    }
    arena_free(&arena);
}

static void *search_while_it_grows(void *context) {
    Race *race = context;
    uint64_t seed = 2;
    for (uint32_t count; (count = __atomic_load_n(&race->added_count, __ATOMIC_ACQUIRE)) < PAIR_COUNT;) {
        uint32_t index = random_below(&seed, count + 1);
        const void *found = pair_table_find(&race->table, key_for(index));
        race->wrong_count += found != value_for(index) && (found || index < count);
    }
    return NULL;
}

TEST(a_search_is_right_while_another_thread_adds) {
    Arena arena = {0};
    Race race = {.table = EMPTY_PAIR_TABLE};
    pthread_t searcher;
    assert_int_equal(pthread_create(&searcher, NULL, search_while_it_grows, &race), 0);
    for (uint32_t i = 0; i < PAIR_COUNT; i++) {
        pair_table_add(&arena, &race.table, key_for(i), value_for(i));
        __atomic_store_n(&race.added_count, i + 1, __ATOMIC_RELEASE);
    }
    pthread_join(searcher, NULL);
    assert_int_equal(race.wrong_count, 0);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_what_was_added_and_nothing_else),
        cmocka_unit_test(a_search_is_right_while_another_thread_adds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
