// Examples of what generate_code makes: the shape of common code, and what random programs do not reach.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <Zydis/Zydis.h>
#include <cmocka.h>
#include <string.h>

#include "ir/text/parse.h"
#include "ir/verify.h"
#include "tests/backend/x86/loaded-code.h"

static const char declarations[] = "class Node\nfield count: int\nfield next: Node\nfield far: int, offset 5000\n";

typedef struct Example {
    Arena arena;
    Program program;
} Example;

static int set_up(void **state) {
    *state = test_calloc(1, sizeof(Example));
    return 0;
}

static int tear_down(void **state) {
    Example *example = *state;
    program_free(&example->program);
    arena_free(&example->arena);
    test_free(example);
    return 0;
}

// Returns the function Main.
static const Method *load(Example *example, const char *functions) {
    Diagnostics diagnostics = {.arena = &example->arena};
    const char *text = arena_format(&example->arena, "program: cpu baseline\n%s%s", declarations, functions);
    if (!parse_module(&example->program, "test.ir", text, &diagnostics)) fail_msg("%s", diagnostics.error);
    FOR_EACH (method, &example->program.methods) {
        const char *fault = method->body ? verify_function(method->body, &example->arena) : NULL;
        if (fault) fail_msg("%s", fault);
    }
    load_code(&example->program, false, &example->arena);
    return find_method_named(&example->program, "Main");
}

// `mnemonics` has a space after each. Padding is left out.
static void assert_shape(Example *example, const Method *method, const char *mnemonics) {
    const Buffer *bytes = &loaded_code_of(method)->bytes;
    Buffer text = {.arena = &example->arena};
    ZydisDisassembledInstruction read;
    for (size_t offset = 0; offset < bytes->size; offset += read.info.length) {
        assert_true(ZYAN_SUCCESS(
            ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, 0, bytes->bytes + offset, bytes->size - offset, &read)));
        if (read.info.mnemonic != ZYDIS_MNEMONIC_NOP)
            buffer_format(&text, "%s ", ZydisMnemonicGetString(read.info.mnemonic));
    }
    assert_string_equal(buffer_text(&text), mnemonics);
}

#define RUN(method, ...) run_code(method, (int64_t[RUN_ARGUMENT_COUNT]){__VA_ARGS__})

static void merges_a_null_check_into_an_update_in_place(void **state) {
    const Method *entry = load(*state, "function Main(o: Node, n: i4): memory_operands\n"
                                       "check_null o\no.count = add o.count, n\nreturn\n");
    assert_shape(*state, entry, "add ret ");
    assert_true(loaded_code_of(entry)->is_frameless);
    assert_int_equal(RUN(entry, 0, 1).exception, OP_CHECK_NULL);
}

static void probes_before_an_access_beyond_the_null_page(void **state) {
    const Method *entry = load(*state, "function Main(o: Node) -> i4\ncheck_null o\nx = o.far\nreturn x\n");
    assert_int_equal(RUN(entry, 0).exception, OP_CHECK_NULL);
}

static void checks_for_null_before_a_store_to_another_object(void **state) {
    const Method *entry =
        load(*state, "function Main(o: Node, p: Node)\ncheck_null o\np.count = 1\no.count = 2\nreturn\n");
    int64_t node[3] = {0};
    assert_int_equal(RUN(entry, 0, (intptr_t)node).exception, OP_CHECK_NULL);
    assert_int_equal(node[1], 0);
}

static void keeps_a_loop_free_of_moves(void **state) {
    const Method *entry =
        load(*state, "function Main(a: int[]) -> i4: memory_operands\nentry:\njump loop\nloop:\n"
                     "i = phi entry: 0, latch: next\nsum = phi entry: 0, latch: more\n"
                     "more = add sum, a[i]\nnext = add i, 1\nbranch lt next, a.length -> latch, done\n"
                     "latch:\njump loop\ndone:\nreturn more\n");
    assert_shape(*state, entry, "xor xor add add cmp jl ret ");
}

static void scales_an_index_once_for_all_fields(void **state) {
    const Method *entry = load(*state, "function Main(p: byref, i: i8) -> i4\nx = [p+i*28]:i4\ny = [p+i*28+8]:i4\n"
                                       "sum = add x, y\n[p+i*28+4]:i4 = sum\nreturn sum\n");
    assert_shape(*state, entry, "imul mov mov add mov mov ret ");
    int32_t cells[14] = {[7] = 3, [9] = 4};
    assert_int_equal((int32_t)RUN(entry, (intptr_t)cells, 1).result, 7);
    assert_int_equal(cells[8], 7);
}

static void steps_a_pointer_in_one_register(void **state) {
    const Method *entry =
        load(*state, "function Main(start: byref) -> byref: memory_operands\nentry:\njump loop\nloop:\n"
                     "p = phi entry: start, latch: next\nnext = add p, 4L\n"
                     "branch ne [p+4]:i4, 0 -> latch, done\nlatch:\njump loop\ndone:\nreturn next\n");
    assert_shape(*state, entry, "add cmp jnz mov ret ");
    int32_t cells[] = {0, 1, 2, 0, 3};
    assert_int_equal(RUN(entry, (intptr_t)cells).result, (intptr_t)&cells[3]);
}

static void saves_no_register_for_an_early_exit(void **state) {
    const Method *entry = load(*state, "function Main(n: i4) -> i4\nbranch eq n, 0 -> done, more\ndone:\nreturn 0\n"
                                       "more:\nm = sub n, 1\nr = call Main(m)\nsum = add r, n\nreturn sum\n");
    assert_shape(*state, entry, "push mov test jnz xor pop ret push push lea mov mov call add add pop pop ret ");
    assert_int_equal((int32_t)RUN(entry, 10).result, 55);
}

static void marks_the_card_of_a_stored_reference(void **state) {
    const Method *entry = load(*state, "function Main(to: byref, o: Node, n: i4)\nbranch eq n, 0 -> clears, stores\n"
                                       "clears:\n[to]:ref = null\nreturn\nstores:\n[to]:ref = o\nreturn\n");
    int64_t place = 0;
    assert_true(RUN(entry, (intptr_t)&place, 64, 1).is_card_marked);
    assert_int_equal(place, 64);
    assert_false(RUN(entry, (intptr_t)&place, 64, 0).is_card_marked);
}

static void reuses_the_frame_for_tail_calls(void **state) {
    const Method *entry = load(*state, "function Main(n: i4) -> i4\nr = call Swap(n, 0, 0, 0, 0, 0, 1, 2)\nreturn r\n"
                                       "function Swap(n: i4, a: i4, b: i4, c: i4, d: i4, e: i4, f: i4, g: i4) -> i4\n"
                                       "branch eq n, 0 -> done, again\ndone:\nreturn f\nagain:\nm = sub n, 1\n"
                                       "r = call_indirect m, b, c, d, e, a, g, f, code(Swap) !tail\nreturn r\n");
    assert_int_equal((int32_t)RUN(entry, 3000001).result, 2);
}

static void passes_floats_on_the_stack(void **state) {
    const Method *entry =
        load(*state, "function Main() -> i8\n"
                     "r: r8 = call Last(1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 20.0f, 400.0)\n"
                     "n: i8 = float_to_int r\nreturn n\n"
                     "function Last(a: r8, b: r8, c: r8, d: r8, e: r8, f: r8, g: r8, h: r8, i: r4, j: r8) -> r8\n"
                     "wide: r8 = float_to_float i\nx = add h, wide\ny = sub j, x\nreturn y\n");
    assert_int_equal(RUN(entry, 0).result, 372);
}

static void keeps_stack_memory_and_large_slots_for_a_handler(void **state) {
    const Method *entry = load(*state, "function Main(size: i8) -> i8\nslot $big: 20000 align 8\n"
                                       "handler h: catch object -> caught\n"
                                       "$big:i8 = 30L\np = stack_allocate size\n[p]:i8 = 12L\njump guarded\n"
                                       "guarded: try h\nthrow null\ncaught:\ncatch\ncall Log(1)\n"
                                       "x = [p]:i8\ny = $big:i8\nz = add x, y\nreturn z\n");
    for (int64_t size = 8; size < 50000; size *= 3) assert_int_equal(RUN(entry, size).result, 42);
}

static void allocates_vectors_of_any_length(void **state) {
    const Method *entry =
        load(*state, "function Main(n: i8) -> i8\na = new_vector short[], n\nb = new_vector short[], n\n"
                     "x = a.length\ny = b.length\nz = sub x, y\nwide = extend_i4 z\n"
                     "distance: i8 = sub b, a\nr = add distance, wide\nreturn r\n");
    for (int64_t length = 0; length <= 120; length += 4)
        assert_int_equal(RUN(entry, length).result, VECTOR_DATA_OFFSET + 2 * length);
}

static void exchanges_atomically(void **state) {
    const Method *entry = load(*state, "function Main(p: byref) -> i4\n"
                                       "a = exchange u1 p, 7\nb = exchange_add i4 p, 1\nfence\n"
                                       "c = compare_exchange u2 p, 9, 0\nd = compare_exchange u2 p, 5, c\n"
                                       "x = add a, b\ny = add c, d\nz = add x, y\nreturn z\n");
    uint32_t cell = 0x102ff;
    assert_int_equal((int32_t)RUN(entry, (intptr_t)&cell).result, 0xff + 0x10207 + 2 * 0x208);
    assert_int_equal(cell, 0x10005);
}

// Each step is a diamond, so there are as many phis as steps, and all of them could share one variable.
static void compiles_a_very_long_function(void **state) {
    enum { STEP_COUNT = 20000 };
    Example *example = *state;
    Buffer text = {.arena = &example->arena};
    buffer_print(&text, "function Main(x0: i4) -> i4\n");
    for (int i = 0; i < STEP_COUNT; i++)
        buffer_format(&text,
                      "branch lt x%d, 100 -> up%d, down%d\nup%d:\nu%d = add x%d, 1\njump join%d\n"
                      "down%d:\ncall Log(x%d)\njump join%d\njoin%d:\nx%d = phi up%d: u%d, down%d: 1\n",
                      i, i, i, i, i, i, i, i, i, i, i, i + 1, i, i, i);
    buffer_format(&text, "return x%d\n", STEP_COUNT);
    assert_int_equal((int32_t)RUN(load(example, buffer_text(&text)), 7).result, 7);
}

#define EXAMPLE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        EXAMPLE(merges_a_null_check_into_an_update_in_place),
        EXAMPLE(probes_before_an_access_beyond_the_null_page),
        EXAMPLE(checks_for_null_before_a_store_to_another_object),
        EXAMPLE(keeps_a_loop_free_of_moves),
        EXAMPLE(scales_an_index_once_for_all_fields),
        EXAMPLE(steps_a_pointer_in_one_register),
        EXAMPLE(saves_no_register_for_an_early_exit),
        EXAMPLE(marks_the_card_of_a_stored_reference),
        EXAMPLE(reuses_the_frame_for_tail_calls),
        EXAMPLE(passes_floats_on_the_stack),
        EXAMPLE(keeps_stack_memory_and_large_slots_for_a_handler),
        EXAMPLE(allocates_vectors_of_any_length),
        EXAMPLE(exchanges_atomically),
        EXAMPLE(compiles_a_very_long_function),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
