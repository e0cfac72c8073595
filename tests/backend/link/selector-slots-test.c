#include "backend/link/selector-slots.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "tests/backend/small-program.h"

enum { TYPE_COUNT = 24 };

typedef struct Example {
    Program program;
    Type *types[TYPE_COUNT];
    DispatchList dispatches;
} Example;

static void start(Example *example) {
    *example = (Example){0};
    small_program_start(&example->program);
    for (uint32_t i = 0; i < TYPE_COUNT; i++)
        example->types[i] = small_type(&example->program, TYPE_CLASS, "Class", NULL);
}

// Each type in the mask gets `shared`, or a method of its own if that is null.
static Selector *add_dispatch(Example *example, uint32_t type_mask, Method *shared) {
    Program *program = &example->program;
    Dispatch *dispatch = NEW(&program->arena, Dispatch);
    dispatch->selector = small_selector(program, "Virtual");
    for (uint32_t i = 0; i < TYPE_COUNT; i++) {
        if (!(type_mask >> i & 1)) continue;
        Method *method = shared ? shared : program_add_method(program, example->types[i], "Override");
        PUSH(&program->arena, &dispatch->targets, (Target){example->types[i], method});
    }
    PUSH(&program->arena, &example->dispatches, dispatch);
    return dispatch->selector;
}

static MethodTables assign(Example *example) {
    return assign_selector_slots(&example->program.arena, &example->program,
                                 &(Kept){.dispatches = example->dispatches});
}

static void every_call_finds_its_target(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 100; seed++) {
        uint64_t random = seed;
        Example example;
        start(&example);
        Method *shared = small_native(&example.program, "shared");
        for (int i = 0; i < 40; i++) {
            uint32_t mask = UINT32_MAX;
            for (uint32_t thinning = small_random(&random, 5); thinning > 0; thinning--)
                mask &= small_random(&random, UINT32_MAX);
            add_dispatch(&example, mask, small_random(&random, 4) ? NULL : shared);
        }
        MethodTables tables = assign(&example);
        FOR_EACH (dispatch, &example.dispatches) {
            FOR_EACH (target, &dispatch->targets) {
                const MethodList *table = &tables.by_type[target.type->id];
                assert_true(tables.slots[dispatch->selector->method->id] < table->count);
                assert_ptr_equal(table->items[tables.slots[dispatch->selector->method->id]], target.method);
                assert_non_null(LAST(table));
            }
        }
        program_free(&example.program);
    }
}

static void the_widest_selector_comes_first_and_disjoint_ones_share(void **state) {
    (void)state;
    Example example;
    start(&example);
    const Selector *left = add_dispatch(&example, 0x3, NULL);
    const Selector *right = add_dispatch(&example, 0xc, NULL);
    const Selector *wide = add_dispatch(&example, 0x1f, NULL);
    MethodTables tables = assign(&example);
    assert_int_equal(tables.slots[wide->method->id], 0);
    assert_int_equal(tables.slots[left->method->id], 1);
    assert_int_equal(tables.slots[right->method->id], 1);
    assert_int_equal(tables.by_type[example.types[4]->id].count, 1);
    assert_int_equal(tables.by_type[example.types[5]->id].count, 0);
    program_free(&example.program);
}

static void selectors_with_the_same_targets_share(void **state) {
    (void)state;
    Example example;
    start(&example);
    Method *shared = small_native(&example.program, "shared");
    add_dispatch(&example, 0x7, shared);
    add_dispatch(&example, 0x3, shared);
    assert_int_equal(assign(&example).by_type[example.types[0]->id].count, 1);
    program_free(&example.program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_call_finds_its_target),
        cmocka_unit_test(the_widest_selector_comes_first_and_disjoint_ones_share),
        cmocka_unit_test(selectors_with_the_same_targets_share),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
