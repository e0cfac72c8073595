// The order of the passes must keep to its rules, and each pass must do what its row in opt/schedule.c says.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "ir/graph.h"
#include "opt/pipeline.h"
#include "opt/schedule-rules.h"
#include "tests/ir/modules.h"
#include "tests/opt/on-demand.h"
#include "tests/opt/random-module.h"

static void every_route_keeps_to_the_rules(void **state) {
    (void)state;
    Arena arena = {0};
    for (const Stage *const *const *route = routes; *route; route++) {
        const char *fault = find_route_fault(*route, &arena);
        if (fault) fail_msg("route %td: %s", route - routes, fault);
    }
    arena_free(&arena);
}

static void every_pass_is_on_a_route(void **state) {
    (void)state;
    bool is_run[PASS_COUNT] = {0};
    for (const Stage *const *const *route = routes; *route; route++)
        for (const Stage *const *stage = *route; *stage; stage++)
            for (uint32_t i = 0; i < (*stage)->count; i++) is_run[(*stage)->passes[i]] = true;
    for (PassId id = 0; id < PASS_COUNT; id++)
        if (!is_run[id]) fail_msg("no stage runs %s", passes[id].info.name);
}

static void expect_fault(const Stage *first, const Stage *second, const Stage *third, const char *words) {
    Arena arena = {0};
    const char *fault = find_route_fault((const Stage *const[]){first, second, third, NULL}, &arena);
    if (!fault || !strstr(fault, words)) fail_msg("expected \"%s\", and got \"%s\"", words, fault ? fault : "");
    arena_free(&arena);
}

// Puts the passes in a stage between the shortest start and the shortest end of a route.
#define EXPECT_FAULT(words, program, rounds, ...) \
    expect_fault(&early_stage, &(Stage)STAGE("test", program, rounds, __VA_ARGS__), &unoptimised_stage, words)

static void finds_a_need_that_is_not_met(void **state) {
    (void)state;
    EXPECT_FAULT("hoist needs shaped loops", 0, 1, PASS_HOIST);
    EXPECT_FAULT("hoist needs shaped loops", 0, 1, PASS_SHAPE_LOOPS, PASS_MERGE_BLOCKS, PASS_HOIST);
    EXPECT_FAULT("gvn needs no memory operands", 0, 2, PASS_GVN, PASS_FORWARD_LATE, PASS_DEAD_CODE);
    EXPECT_FAULT("devirtualise needs a closed program", OPEN_PROGRAM, 1, PASS_DEVIRTUALISE);
    EXPECT_FAULT("preinit needs an open program", CLOSED_PROGRAM, 1, PASS_PREINIT, PASS_FOLD);
    expect_fault(&unoptimised_stage, NULL, NULL, "split-edges needs no dead blocks");
    expect_fault(&early_stage, &unoptimised_stage, &closing_stage, "the back end needs split edges");
}

static void finds_a_broken_rule(void **state) {
    (void)state;
    EXPECT_FAULT("devirtualise must come before inline", CLOSED_PROGRAM, 1, PASS_INLINE, PASS_DEVIRTUALISE, PASS_FOLD);
    EXPECT_FAULT("unroll must be followed by fold", 0, 1, PASS_FOLD, PASS_UNROLL);
    EXPECT_FAULT("ranges must not come after divide", 0, 1, PASS_DIVIDE, PASS_RANGES);
    EXPECT_FAULT("merge-functions must run last", CLOSED_PROGRAM, 1, PASS_MERGE_FUNCTIONS);
}

static const uint32_t measured_properties = NO_DEAD_BLOCKS | SSA_FORM | NO_MEMORY_OPERANDS | SPLIT_EDGES;

static uint32_t measure(const Function *function) {
    Arena arena = {0};
    const Graph *graph = graph_new(function, &arena);
    uint32_t holding = SPLIT_EDGES;
    if (graph->order.count == function->blocks.count) holding |= NO_DEAD_BLOCKS;
    if (function->is_ssa) holding |= SSA_FORM;
    if (!function->has_memory_operands) holding |= NO_MEMORY_OPERANDS;
    FOR_EACH (block, &graph->order)
        FOR_EACH (target, &block->successors)
            if (block->last->op != OP_JUMP && graph_node(graph, target)->predecessors.count > 1)
                holding &= ~SPLIT_EDGES;
    arena_free(&arena);
    return holding;
}

// `context` holds, by method id, the properties that the last pass left.
static void hold_pass_to_its_row(void *context, const Function *function, const char *name) {
    uint32_t *holding = (uint32_t *)context + function->method->id;
    const Pass *pass = passes;
    while (strcmp(pass->info.name, name) != 0) pass++;
    uint32_t missing = pass->needs & measured_properties & ~*holding;
    if (missing) fail_msg("%s ran without the properties %#x", name, missing);
    uint32_t promised = ((*holding & ~pass->breaks) | pass->makes) & measured_properties;
    *holding = measure(function);
    if (promised & ~*holding) fail_msg("%s did not leave the properties %#x", name, promised & ~*holding);
}

static void passes_do_what_their_rows_say(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 100; seed++) {
        Arena arena = {0};
        Buffer text = {.arena = &arena};
        write_random_module(&text, seed);
        Program *program = module_from_text(buffer_text(&text));
        uint32_t *holding = NEW_ARRAY(&arena, uint32_t, program->methods.count);
        PipelineOptions options = {
            .level = OPTIMIZE_SPEED, .thread_count = 1, .observe = hold_pass_to_its_row, .observer_context = holding};
        FOR_EACH (method, &program->methods) {
            if (!method->body) continue;
            holding[method->id] = measure(method->body);
            optimize_early(&options, method->body, &arena);
        }
        if (seed % 2)
            optimize_each_on_demand(&options, program, &arena);
        else
            optimize_program(&options, program);
        module_free(program);
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_route_keeps_to_the_rules), cmocka_unit_test(every_pass_is_on_a_route),
        cmocka_unit_test(finds_a_need_that_is_not_met),   cmocka_unit_test(finds_a_broken_rule),
        cmocka_unit_test(passes_do_what_their_rows_say),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
