#include "base/parallel.h"

#include <sched.h>

#include "tests/support/unit.h"

enum { COUNT = 200 };

// Each piece waits for an earlier one, as a caller waits for its callee.
static void add_to_half(void *context, uint32_t index, Arena *scratch) {
    _Atomic uint32_t *depths = context;
    uint32_t *depth = NEW(scratch, uint32_t);
    while (index && !(*depth = depths[index / 2])) sched_yield();
    depths[index] += *depth + 1;
}

TEST(runs_each_piece_once_and_lets_it_wait_for_earlier_ones) {
    for (uint32_t thread_count = 1; thread_count <= 8; thread_count *= 2) {
        _Atomic uint32_t depths[COUNT] = {0};
        parallel_for(thread_count, 0, add_to_half, depths);
        parallel_for(thread_count, COUNT, add_to_half, depths);
        assert_int_equal(depths[0], 1);
        for (uint32_t i = 1; i < COUNT; i++) assert_int_equal(depths[i], 33 - __builtin_clz(i));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_each_piece_once_and_lets_it_wait_for_earlier_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
