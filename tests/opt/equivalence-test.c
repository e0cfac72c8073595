// Random programs must do the same before and after the pipeline, which must not depend on the number of threads.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ir/evaluate.h"
#include "ir/text/parse.h"
#include "ir/text/print.h"
#include "ir/verify.h"
#include "opt/pipeline.h"
#include "tests/opt/interpreter.h"
#include "tests/opt/on-demand.h"
#include "tests/opt/random-module.h"

// PENCIL_SEEDS in the environment asks for a longer run.
static uint64_t seed_count(uint64_t usual) {
    const char *asked = getenv("PENCIL_SEEDS");
    return asked ? strtoull(asked, NULL, 10) : usual;
}

static Method *parse(Program *program, const char *text, Arena *arena) {
    Diagnostics diagnostics = {.arena = arena};
    if (!parse_module(program, "test.ir", text, &diagnostics)) fail_msg("%s\n%s", diagnostics.error, text);
    FOR_EACH (method, &program->methods)
        if (strcmp(method->name, "Main") == 0) return method;
    return NULL;
}

static void optimize(Program *program, PipelineOptions options, Arena *arena) {
    options.verify = verify_or_abort;
    FOR_EACH (method, &program->methods)
        if (method->body) optimize_early(&options, method->body, arena);
    optimize_program(&options, program);
}

// A hash of all that can be seen of some runs, with arguments that alias in different ways.
static uint64_t behaviour(const Method *method, Arena *arena) {
    enum {
        LENGTH = 3,
        ARRAY_BYTES = VECTOR_DATA_OFFSET + 4 * LENGTH,
        HEAP_BYTES = 2 * RANDOM_CELL_BYTES + ARRAY_BYTES
    };
    static const int32_t numbers[] = {0, 1, 2, -1, 200, INT32_MIN};
    uint64_t hash = 0;
    for (uint32_t run = 0; run < COUNT_OF(numbers); run++) {
        uint8_t *heap = arena_allocate(arena, HEAP_BYTES);
        for (uint32_t i = 0; i < HEAP_BYTES; i += 4) heap[i] = (uint8_t)(i * run % 7);
        uint8_t *other = heap + RANDOM_CELL_BYTES;
        uint8_t *array = other + RANDOM_CELL_BYTES;
        array[LENGTH_OFFSET] = LENGTH;
        uint8_t *const cells[] = {heap, other, NULL};
        uint8_t *pointer = run % 2 ? heap + OBJECT_DATA_OFFSET : array + VECTOR_DATA_OFFSET;
        int64_t arguments[] = {(intptr_t)heap, (intptr_t)cells[run % 3], (intptr_t)array, (intptr_t)pointer,
                               numbers[run]};
        Machine machine = {.arena = arena};
        int64_t result = 0;
        interpret(&machine, method->body, arguments, &result);
        hash = hash_combine(hash_combine(hash, machine.log),
                            machine.exception ? (uint64_t)machine.exception << 40 : (uint64_t)result);
        hash = hash_combine(hash, hash_bytes(heap, HEAP_BYTES));
    }
    return hash;
}

static void check_seed(uint64_t seed, PipelineOptions options) {
    Arena arena = {0};
    Program program = {0};
    Buffer text = {.arena = &arena};
    write_random_module(&text, seed);
    const Method *entry = parse(&program, buffer_text(&text), &arena);
    uint64_t expected = behaviour(entry, &arena);
    optimize(&program, options, &arena);
    if (behaviour(entry, &arena) != expected) {
        print_module(&text, &program, &arena);
        fputs(buffer_text(&text), stderr);
        fail_msg("seed %lu behaves differently", seed);
    }
    program_free(&program);
    arena_free(&arena);
}

static void keeps_behaviour_at_each_level(void **state) {
    (void)state;
    static const OptimizationLevel levels[] = {OPTIMIZE_SPEED, OPTIMIZE_SPEED, OPTIMIZE_SIZE, OPTIMIZE_NONE};
    for (uint64_t seed = 0; seed < seed_count(600); seed++)
        check_seed(seed, (PipelineOptions){.level = levels[seed % COUNT_OF(levels)], .thread_count = 1});
}

static void keeps_behaviour_without_any_one_pass(void **state) {
    (void)state;
    for (uint32_t index = 0; pipeline_pass(index); index++) {
        const char *name = pipeline_pass(index)->name;
        for (uint64_t seed = 0; pipeline_pass(index)->is_optional && seed < seed_count(600) / 30; seed++)
            check_seed(seed << 8 | index,
                       (PipelineOptions){.level = OPTIMIZE_SPEED, .thread_count = 1, .disabled = {&name, 1, 1}});
    }
}

static void keeps_behaviour_of_methods_optimised_on_demand(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < seed_count(600) / 6; seed++) {
        Arena arena = {0};
        Program program = {0};
        Buffer text = {.arena = &arena};
        write_random_module(&text, seed);
        const Method *entry = parse(&program, buffer_text(&text), &arena);
        uint64_t expected = behaviour(entry, &arena);
        program.is_complete = false;
        program.is_open = true;
        PipelineOptions options = {.level = seed % 4 ? OPTIMIZE_SPEED : OPTIMIZE_NONE, .verify = verify_or_abort};
        FOR_EACH (method, &program.methods)
            if (method->body) optimize_early(&options, method->body, &arena);
        optimize_each_on_demand(&options, &program, &arena);
        if (behaviour(entry, &arena) != expected) fail_msg("seed %lu behaves differently", seed);
        program_free(&program);
        arena_free(&arena);
    }
}

static const char *optimized_text(uint64_t seed, uint32_t thread_count, Arena *arena) {
    Program program = {0};
    Buffer before = {.arena = arena};
    Buffer after = {.arena = arena};
    write_random_module(&before, seed);
    parse(&program, buffer_text(&before), arena);
    optimize(&program, (PipelineOptions){.level = OPTIMIZE_SPEED, .thread_count = thread_count}, arena);
    print_module(&after, &program, arena);
    program_free(&program);
    return buffer_text(&after);
}

static void gives_the_same_code_on_any_number_of_threads(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 30; seed++) {
        Arena arena = {0};
        assert_string_equal(optimized_text(seed, 1, &arena), optimized_text(seed, 3, &arena));
        arena_free(&arena);
    }
}

static void check_division(Opcode op, Storage storage, int64_t divisor, uint64_t seed) {
    Arena arena = {0};
    Program program = {0};
    const char *width = storage_name(storage);
    const char *text = arena_format(&arena, "function Main(x: %s) -> %s\nq = %s x, %ld%s\nreturn q\n", width, width,
                                    opcode_name(op), divisor, storage == STORAGE_I8 ? "L" : "");
    const Method *entry = parse(&program, text, &arena);
    optimize(&program, (PipelineOptions){.level = OPTIMIZE_SPEED, .thread_count = 1}, &arena);
    uint64_t top = (uint64_t)1 << (8 * storage_size(storage) - 1);
    uint64_t step = (uint64_t)divisor;
    // A reciprocal that is not precise enough fails first beside the largest multiples.
    const uint64_t centres[] = {
        0, step, -step, top, top / step * step, -(top / step * step), (top * 2 - 1) / step * step, seed};
    for (uint32_t i = 0; i < 3 * COUNT_OF(centres); i++) {
        int64_t sources[] = {evaluate_stored(storage, (int64_t)(centres[i / 3] + i % 3 - 1)), divisor};
        int64_t expected = 0;
        int64_t result = 0;
        if (!evaluate(op, storage, storage, sources, &expected)) continue;
        interpret(&(Machine){.arena = &arena}, entry->body, sources, &result);
        if (result != expected) fail_msg("%sgives %ld for %ld, not %ld", text, result, sources[0], expected);
    }
    program_free(&program);
    arena_free(&arena);
}

static void divides_by_constants_exactly(void **state) {
    (void)state;
    static const Opcode opcodes[] = {OP_DIV, OP_UDIV, OP_REM, OP_UREM};
    uint64_t random = 0;
    for (int i = -40; i < 200; i++) {
        random = hash_combine(random, 1);
        for (uint32_t form = 0; form < 2 * COUNT_OF(opcodes); form++) {
            Storage storage = form % 2 ? STORAGE_I8 : STORAGE_I4;
            int64_t divisor = evaluate_stored(storage, i <= 40 ? i : (int64_t)(random >> i % 60));
            if (divisor) check_division(opcodes[form / 2], storage, divisor, random * 31);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_behaviour_at_each_level),
        cmocka_unit_test(keeps_behaviour_without_any_one_pass),
        cmocka_unit_test(keeps_behaviour_of_methods_optimised_on_demand),
        cmocka_unit_test(gives_the_same_code_on_any_number_of_threads),
        cmocka_unit_test(divides_by_constants_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
