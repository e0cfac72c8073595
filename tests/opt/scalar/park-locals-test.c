// park-locals acts only on functions of hundreds of blocks, so its inputs are generated.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "ir/verify.h"
#include "opt/pipeline.h"
#include "tests/ir/modules.h"
#include "tests/opt/interpreter.h"

enum { MANY_LOCALS = 300, FEW_LOCALS = 200, KEPT_LOCALS = 100 };

static const PipelineOptions options = {.level = OPTIMIZE_SPEED, .thread_count = 1, .verify = verify_or_abort};

// Each local is set at the start, perhaps changed in the middle, and read at the end, in a loop of two rounds. There
// are two blocks for each local. The last local is read most often.
static void write_huge_function(Buffer *text, int local_count) {
    buffer_print(text, "function Main(n: i4) -> i4: before_ssa\nentry:\nsum = 0\nturn = 0\n");
    for (int i = 0; i < local_count; i++) buffer_format(text, "v%d = mul n, %d\n", i, i + 3);
    buffer_print(text, "jump test0\n");
    for (int i = 0; i < local_count; i++)
        buffer_format(text, "test%d:\nbranch lt n, %d -> set%d, test%d\nset%d:\nv%d = mul v%d, v%d\njump test%d\n", i,
                      i, i, i + 1, i, i, i, (i + 7) % local_count, i + 1);
    buffer_format(text, "test%d:\n", local_count);
    for (int i = 0; i < local_count; i++) buffer_format(text, "sum = mul sum, 31\nsum = add sum, v%d\n", i);
    for (int i = 0; i < 5; i++) buffer_format(text, "sum = xor sum, v%d\nsum = mul sum, 3\n", local_count - 1);
    buffer_print(text, "turn = add turn, 1\nbranch lt turn, 2 -> test0, done\ndone:\nreturn sum\n");
}

static Function *new_huge_function(int local_count) {
    Arena arena = {0};
    Buffer text = {.arena = &arena};
    write_huge_function(&text, local_count);
    Program *program = module_from_text(buffer_text(&text));
    arena_free(&arena);
    return program->methods.items[0]->body;
}

static void run_pass(Function *function, const char *name) {
    assert_true(pipeline_run_pass(&options, name, function, &function->program->arena));
}

static int64_t result_of(const Function *function) {
    int64_t argument = MANY_LOCALS / 2;
    int64_t result = 0;
    interpret(&(Machine){.arena = &function->program->arena}, function, &argument, &result);
    return result;
}

static bool is_parked(const Function *function, const char *name) {
    FOR_EACH (slot, &function->slots)
        if (slot->name && strcmp(slot->name, name) == 0) return true;
    return false;
}

static void parks_all_but_the_busiest(void **state) {
    (void)state;
    Function *function = new_huge_function(MANY_LOCALS);
    int64_t expected = result_of(function);
    run_pass(function, "park-locals");
    assert_int_equal(function->slots.count, MANY_LOCALS + 2 - KEPT_LOCALS); // `sum` and `turn` live long too.
    FOR_EACH (slot, &function->slots) assert_true(slot->is_exposed);
    assert_true(is_parked(function, "v298"));
    assert_false(is_parked(function, "v299"));
    assert_false(is_parked(function, "sum"));
    assert_int_equal(result_of(function), expected);
    module_free(function->program);
}

static void keeps_ssa(void **state) {
    (void)state;
    Function *function = new_huge_function(MANY_LOCALS);
    int64_t expected = result_of(function);
    run_pass(function, "ssa");
    run_pass(function, "park-locals");
    assert_true(function->is_ssa);
    assert_true(function->slots.count > MANY_LOCALS / 2);
    assert_int_equal(result_of(function), expected);
    module_free(function->program);
}

static void later_passes_leave_the_locals_parked(void **state) {
    (void)state;
    for (int is_in_ssa = 0; is_in_ssa <= 1; is_in_ssa++) {
        Function *function = new_huge_function(MANY_LOCALS);
        Program *program = function->program;
        int64_t expected = result_of(function);
        if (is_in_ssa) run_pass(function, "ssa");
        optimize_early(&options, function, &program->arena);
        optimize_program(&options, program);
        function = program->methods.items[0]->body;
        assert_true(function->slots.count > MANY_LOCALS / 2);
        assert_int_equal(result_of(function), expected);
        module_free(program);
    }
}

static void leaves_a_function_of_fewer_blocks_alone(void **state) {
    (void)state;
    Function *function = new_huge_function(FEW_LOCALS);
    const char *before = function_text(function);
    run_pass(function, "park-locals");
    assert_string_equal(function_text(function), before);
    module_free(function->program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parks_all_but_the_busiest),
        cmocka_unit_test(keeps_ssa),
        cmocka_unit_test(later_passes_leave_the_locals_parked),
        cmocka_unit_test(leaves_a_function_of_fewer_blocks_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
