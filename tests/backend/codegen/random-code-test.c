// Generated code must do what the interpreter does with the same IR.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ir/text/parse.h"
#include "ir/text/print.h"
#include "opt/pipeline.h"
#include "tests/backend/codegen/random-arithmetic.h"
#include "tests/backend/x86/loaded-code.h"
#include "tests/opt/interpreter.h"
#include "tests/opt/random-module.h"

// One random program, ready to run both ways.
typedef struct Trial {
    uint64_t seed;
    Arena arena;
    Program program;
    const Method *entry;
    Machine interpreter;
} Trial;

// PENCIL_SEEDS in the environment asks for a longer run.
static uint64_t seed_count(uint64_t usual) {
    const char *asked = getenv("PENCIL_SEEDS");
    return asked ? strtoull(asked, NULL, 10) : usual;
}

static CpuLevel cpu_level_for(uint64_t seed) {
    bool has_v3 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
    return has_v3 && seed % 2 ? CPU_X86_64_V3 : CPU_BASELINE;
}

// Native code cannot tell how many arguments it got, so it logs only the first.
static void shorten_native_calls(const Function *function) {
    FOR_EACH (block, &function->blocks)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (instruction->op == OP_CALL && !instruction->method->body) instruction->source_count = 1;
}

static void prepare(Trial *trial, const char *text) {
    Diagnostics diagnostics = {.arena = &trial->arena};
    if (!parse_module(&trial->program, "test.ir", text, &diagnostics)) {
        fputs(text, stderr);
        fail_msg("%s", diagnostics.error);
    }
    trial->program.cpu_level = cpu_level_for(trial->seed);
    PipelineOptions options = {.level = trial->seed % 3 ? OPTIMIZE_SPEED : OPTIMIZE_NONE, .thread_count = 1};
    FOR_EACH (method, &trial->program.methods) {
        if (!method->body) continue;
        shorten_native_calls(method->body);
        optimize_early(&options, method->body, &trial->arena);
    }
    optimize_program(&options, &trial->program);
    load_code(&trial->program, trial->seed % 7 == 0, &trial->arena);
    trial->entry = find_method_named(&trial->program, "Main");
    trial->interpreter.arena = &trial->arena;
}

// The last of `arguments` that is used is an I4. The code gets it with rubbish in the upper half.
static void compare_runs(Trial *trial, int64_t *arguments, uint8_t *memory, size_t size) {
    Machine *interpreter = &trial->interpreter;
    const Function *body = trial->entry->body;
    uint8_t *before = arena_copy(&trial->arena, memory, size);
    int64_t expected = 0;
    interpreter->log = 0;
    interpreter->exception = 0;
    interpret(interpreter, body, arguments, &expected);
    if (interpreter->exception == OP_CHECK_QUOTIENT) interpreter->exception = OP_CHECK_OVERFLOW;
    uint8_t *after = arena_copy(&trial->arena, memory, size);
    memcpy(memory, before, size);
    arguments[body->parameters.count - 1] ^= 0x5a5a5a5a00000000;
    Outcome outcome = run_code(trial->entry, arguments);
    if (body->results[0] == STORAGE_I4) outcome.result = (int32_t)outcome.result;
    if (outcome.exception == interpreter->exception && (outcome.exception || outcome.result == expected) &&
        outcome.log == interpreter->log && memcmp(memory, after, size) == 0)
        return;
    Buffer text = {.arena = &trial->arena};
    print_module(&text, &trial->program, &trial->arena);
    fputs(buffer_text(&text), stderr);
    fail_msg("seed %lu gives %ld and exception %ld, for %ld and %ld", trial->seed, outcome.result, outcome.exception,
             expected, interpreter->exception);
}

static void finish(Trial *trial) {
    program_free(&trial->program);
    arena_free(&trial->arena);
}

static void computes_under_register_pressure(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < seed_count(400); seed++) {
        Trial trial = {.seed = seed};
        Buffer text = {.arena = &trial.arena};
        write_random_arithmetic(&text, seed, cpu_level_for(seed));
        prepare(&trial, buffer_text(&text));
        uint8_t *memory = arena_allocate(&trial.arena, RANDOM_MEMORY_BYTES);
        for (uint32_t run = 0; run < 4; run++) {
            uint64_t random = hash_combine(seed + 1, run);
            for (uint32_t i = 0; i < RANDOM_MEMORY_BYTES; i++) memory[i] = (uint8_t)hash_combine(random, i);
            int64_t arguments[RUN_ARGUMENT_COUNT] = {(intptr_t)memory, (int64_t)random, (int64_t)random >> 20 * run,
                                                     (int32_t)random >> 10 * run};
            compare_runs(&trial, arguments, memory, RANDOM_MEMORY_BYTES);
        }
        finish(&trial);
    }
}

static void throws_and_catches_in_irreducible_graphs(void **state) {
    (void)state;
    enum { LENGTH = 3, HEAP_BYTES = 2 * RANDOM_CELL_BYTES + VECTOR_DATA_OFFSET + 4 * LENGTH };
    static const int32_t numbers[] = {0, 1, 2, -1, 200, INT32_MIN};
    for (uint64_t seed = 0; seed < seed_count(400); seed++) {
        Trial trial = {.seed = seed};
        Buffer text = {.arena = &trial.arena};
        write_random_module(&text, seed);
        prepare(&trial, buffer_text(&text));
        for (uint32_t run = 0; run < COUNT_OF(numbers); run++) {
            uint8_t *heap = arena_allocate(&trial.arena, HEAP_BYTES);
            for (uint32_t i = 0; i < HEAP_BYTES; i += 4) heap[i] = (uint8_t)(i * run % 7);
            uint8_t *const cells[] = {heap, heap + RANDOM_CELL_BYTES, NULL};
            uint8_t *array = cells[1] + RANDOM_CELL_BYTES;
            array[LENGTH_OFFSET] = LENGTH;
            int64_t arguments[] = {(intptr_t)heap, (intptr_t)cells[run % 3], (intptr_t)array,
                                   (intptr_t)(array + VECTOR_DATA_OFFSET), numbers[run]};
            compare_runs(&trial, arguments, heap, HEAP_BYTES);
        }
        finish(&trial);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(computes_under_register_pressure),
        cmocka_unit_test(throws_and_catches_in_irreducible_graphs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
