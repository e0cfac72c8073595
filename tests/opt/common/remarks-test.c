// The remarks that a whole run of the pipeline makes.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "ir/text/parse.h"
#include "ir/verify.h"
#include "opt/pipeline.h"

static void collect(void *context, const Remark *remark) {
    buffer_format(context, "%s at %u, %s: %s\n", remark->method->name, remark->cil_offset, remark->pass, remark->text);
}

static void check_remarks(const char *module, const char *expected) {
    Arena arena = {0};
    Program program = {0};
    Diagnostics diagnostics = {.arena = &arena};
    Buffer remarks = {.arena = &arena};
    if (!parse_module(&program, "test.ir", module, &diagnostics)) fail_msg("%s", diagnostics.error);
    PipelineOptions options = {.level = OPTIMIZE_SPEED,
                               .thread_count = 1,
                               .verify = verify_or_abort,
                               .remark = collect,
                               .remark_context = &remarks};
    program.is_complete = false;
    FOR_EACH (method, &program.reached)
        if (method->body) optimize_reached(&options, method->body, &arena);
    program.is_complete = true;
    optimize_program(&options, &program);
    assert_string_equal(buffer_text(&remarks), expected);
    program_free(&program);
    arena_free(&arena);
}

static void says_why_a_call_stayed(void **state) {
    (void)state;
    check_remarks(
        "class Shape: abstract\nclass Circle: base Shape\nclass Square: base Shape\n"
        "selector Shape.Draw: for Circle -> DrawCircle, for Square -> DrawSquare\n"
        "function Marked(): no_inlining\nreturn\n"
        "function Small()\nreturn\n"
        "function Main(s: Shape)\ncall Marked() !at 3\ncall Small()\ncall_virtual Shape.Draw(s) !at 9\nreturn\n",
        "Main at 9, devirtualise: the call to Shape.Draw() was not devirtualised: the object may be a Circle "
        "or a Square\n"
        "Main at 3, inline: the call to Marked() was not inlined: it is marked NoInlining\n");
}

static void says_what_a_bounds_check_lacks(void **state) {
    (void)state;
    check_remarks(
        "function Main(items: int[], i: i4)\nentry:\nt1 = items.length\ncheck_bounds i, t1 !at 1\n"
        "t2 = add i, 1\ncheck_bounds t2, t1 !at 2\nt3 = add i, -1\ncheck_bounds t3, t1 !at 3\n"
        "t4 = shr i, 1\ncheck_bounds t4, t1\nreturn\n",
        "Main at 1, ranges: a bounds check stayed: nothing shows that i is below items.Length and not negative\n"
        "Main at 2, ranges: a bounds check stayed: nothing shows that i + 1 is below items.Length\n"
        "Main at 3, ranges: a bounds check stayed: nothing shows that i - 1 is not negative\n");
}

// Make returns its object, but nothing calls Make once it has been inlined.
static void speaks_only_of_objects_that_are_left(void **state) {
    (void)state;
    check_remarks("class Point\nfield x: int\nfield last: Point, static\n"
                  "function Make() -> ref\np = new Point\nreturn p\n"
                  "function Main(n: i8) -> ref: export \"main\"\nlocal: Point = call Make()\nlocal.x = 1\n"
                  "kept = new Point !at 4\n@last = kept\nitems = new_vector int[], n !at 8\nreturn items\n",
                  "Main at 4, escape: a new Point went to the heap: it is stored in the static field last\n"
                  "Main at 8, escape: a new int[] went to the heap: its length is not a constant\n");
}

static void says_why_a_static_constructor_runs_late(void **state) {
    (void)state;
    check_remarks("program: open\nclass Settings\nfield level: int, static\nclass Late: static_constructor Late.Make\n"
                  "function Late.Make()\n@level = 2\nreturn\n"
                  "function Main()\ncheck_init Late\nreturn\n",
                  "Late.Make at 0, preinit: the static constructor of Late runs at run time: it writes level\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(says_why_a_call_stayed),
        cmocka_unit_test(says_what_a_bounds_check_lacks),
        cmocka_unit_test(speaks_only_of_objects_that_are_left),
        cmocka_unit_test(says_why_a_static_constructor_runs_late),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
