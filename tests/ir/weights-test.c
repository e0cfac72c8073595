// The weights of blocks, from guesses and from odds.
#include "ir/weights.h"

#include <math.h>

#include "base/buffer.h"
#include "tests/ir/modules.h"
#include "tests/support/unit.h"

static const char nested_loops[] = "function F(n: i4, error: object)\n"
                                   "entry:\n    branch lt n, 0 -> refuse, outer\n"
                                   "outer:\n    branch lt n, 1 -> inner, done%s\n"
                                   "inner:\n    branch lt n, 2 -> choice, outer%s\n"
                                   "choice:\n    branch lt n, 3 -> often, inner%s\n"
                                   "often:\n    jump inner\n"
                                   "done:\n    return\n"
                                   "refuse:\n    throw error\n";

static double weight_of(Program *program, const char *label) {
    const Function *function = program->methods.items[0]->body;
    const double *weights = weigh_function(function, &program->arena);
    FOR_EACH (block, &function->blocks)
        if (strcmp(block->name, label) == 0) return weights[block->id];
    fail();
    return 0;
}

static void assert_near(double actual, double expected) {
    if (fabs(actual / expected - 1) > 0.01) fail_msg("%g is not %g", actual, expected);
}

TEST(a_loop_is_guessed_to_run_eight_times) {
    Arena arena = {0};
    Program *program = module_from_text(arena_format(&arena, nested_loops, "", "", ""));
    assert_near(weight_of(program, "outer"), 8);
    assert_near(weight_of(program, "inner"), 7 * 8);
    assert_near(weight_of(program, "often"), 7 * 7 / 2.0);
    assert_near(weight_of(program, "done"), 1);
    assert_true(weight_of(program, "refuse") < 0.001);
    module_free(program);
    arena_free(&arena);
}

// Whatever the odds, all that enters a loop leaves it again.
TEST(odds_give_the_rounds_of_loops) {
    uint64_t seed = 1;
    for (int i = 0; i < 200; i++) {
        Arena arena = {0};
        const char *marks[3];
        double shares[3];
        for (int j = 0; j < 3; j++) {
            uint32_t odds = 100 + random_below(&seed, ODDS_SCALE - 200);
            marks[j] = arena_format(&arena, " !odds %u", odds);
            shares[j] = (double)odds / ODDS_SCALE;
        }
        Program *program = module_from_text(arena_format(&arena, nested_loops, marks[0], marks[1], marks[2]));
        double outer = 1 / (1 - shares[0]), inner = outer * shares[0] / (1 - shares[1]);
        assert_near(weight_of(program, "outer"), outer);
        assert_near(weight_of(program, "often"), inner * shares[1] * shares[2]);
        assert_near(weight_of(program, "done"), 1);
        module_free(program);
        arena_free(&arena);
    }
}

TEST(never_takes_many_runs_to_say) {
    assert_int_equal(odds_from_counts(0, 0), 0);
    assert_int_equal(odds_from_counts(0, 1000), 1);
    assert_int_equal(odds_from_counts(UINT64_MAX, 0), ODDS_SCALE + 1);
    assert_in_range(odds_from_counts(0, 5), 2, ODDS_SCALE / 8);
    assert_int_equal(odds_from_counts(UINT64_MAX, 1), ODDS_SCALE);
    assert_int_equal(odds_from_counts(7, 7), ODDS_SCALE / 2 + 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_is_guessed_to_run_eight_times),
        cmocka_unit_test(odds_give_the_rounds_of_loops),
        cmocka_unit_test(never_takes_many_runs_to_say),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
