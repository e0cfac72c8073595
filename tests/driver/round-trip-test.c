// IR text loses nothing of a real program.
#include "driver/compilation.h"
#include "driver/input/input.h"
#include "ir/verify.h"
#include "tests/ir/modules.h"
#include "tests/support/unit.h"

static void assert_same_lines(const char *expected, const char *actual) {
    while (*expected || *actual) {
        int length = (int)strcspn(expected, "\n");
        if (strncmp(expected, actual, (size_t)length + 1) != 0)
            fail_msg("%.*s\nbecame\n%.*s", length, expected, length, actual);
        expected += length + 1;
        actual += length + 1;
    }
}

static Program *parsed_copy(Program *program) {
    const char *text = module_text(program);
    Program *copy = module_from_text(text);
    assert_same_lines(text, module_text(copy));
    FOR_EACH (method, &copy->reached)
        if (method->body) assert_null(verify_function(method->body, &copy->arena));
    return copy;
}

TEST(a_program_that_went_through_text_gives_the_same_executable) {
    Arena arena = {0};
    Diagnostics diagnostics = {.arena = &arena};
    Options options;
    assert_true(
        parse_options(3, (char *[]){"pencil", "build", "build/examples/primes.dll", NULL}, &options, &diagnostics));
    assert_true(prepare_input(&options, &diagnostics));
    Compilation compilation = {.options = &options, .diagnostics = &diagnostics};
    assert_true(compile_through(&compilation, PHASE_REACH));
    module_free(parsed_copy(&compilation.program));
    assert_true(compile_through(&compilation, PHASE_OPTIMIZE));
    Program *copy = parsed_copy(&compilation.program);

    Buffer executable = {.arena = &arena};
    assert_null(write_executable(copy, runtime_load(&arena, PLATFORM_LINUX, false),
                                 &(BackendOptions){.thread_count = 1}, &executable));
    assert_true(compile_through(&compilation, PHASE_GENERATE));
    assert_int_equal(executable.size, compilation.executable.size);
    assert_true(memcmp(executable.bytes, compilation.executable.bytes, executable.size) == 0);
    module_free(copy);
    compilation_finish(&compilation);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_that_went_through_text_gives_the_same_executable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
