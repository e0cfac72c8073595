#include "ir/graph.h"

#include "tests/support/unit.h"

enum { MOST_BLOCKS = 14 };

// Edges alone, without instructions. The last blocks are the entries of nested handlers.
static Function *random_graph(uint64_t *seed) {
    Function *function = function_new(NULL, NULL);
    uint32_t handler_count = random_below(seed, 3);
    uint32_t ordinary_count = 2 + random_below(seed, MOST_BLOCKS - 3);
    Handler *handlers = NEW_ARRAY(&function->arena, Handler, handler_count);
    for (uint32_t i = 0; i < ordinary_count + handler_count; i++) {
        bool is_guarded = i && handler_count && random_below(seed, 3) == 0;
        function_add_block(function, is_guarded ? &handlers[random_below(seed, handler_count)] : NULL);
    }
    for (uint32_t i = 0; i < handler_count; i++) {
        handlers[i].entry = function->blocks.items[ordinary_count + i];
        if (i && random_below(seed, 2)) handlers[i].outer = &handlers[i - 1];
    }
    FOR_EACH (block, &function->blocks)
        for (uint32_t i = random_below(seed, 3) + !block_index; i > 0; i--)
            PUSH(&function->arena, &block->successors,
                 function->blocks.items[1 + random_below(seed, ordinary_count - 1)]);
    return function;
}

// Marks the blocks that can be entered from `block` without running through the end of `avoided`.
static void flood(const Block *block, const Block *avoided, bool *is_entered) {
    if (is_entered[block->id]) return;
    is_entered[block->id] = true;
    for (const Handler *handler = block->handler; handler; handler = handler->outer)
        flood(handler->entry, avoided, is_entered);
    if (block == avoided) return;
    FOR_EACH (successor, &block->successors) flood(successor, avoided, is_entered);
}

TEST(dominators_agree_with_their_definition) {
    for (uint64_t round = 0, seed = 1; round < 3000; round++) {
        Function *function = random_graph(&seed);
        Graph *graph = graph_new(function, &function->arena);
        graph_find_dominators(graph);
        bool is_reachable[MOST_BLOCKS] = {0};
        flood(function->blocks.items[0], NULL, is_reachable);
        FOR_EACH (upper, &function->blocks) {
            assert_int_equal(graph_node(graph, upper)->is_reachable, is_reachable[upper->id]);
            bool is_entered[MOST_BLOCKS] = {0};
            flood(function->blocks.items[0], upper, is_entered);
            FOR_EACH (lower, &graph->order)
                assert_int_equal(block_dominates(graph, upper, lower), upper == lower || !is_entered[lower->id]);
        }
        function_free(function);
    }
}

TEST(a_header_dominates_its_loop_and_every_back_edge_makes_one) {
    for (uint64_t round = 0, seed = 2; round < 3000; round++) {
        Function *function = random_graph(&seed);
        Graph *graph = graph_new(function, &function->arena);
        graph_find_dominators(graph);
        graph_find_loops(graph);
        FOR_EACH (loop, &graph->loops) {
            assert_int_equal(loop->depth, loop->outer ? loop->outer->depth + 1 : 1);
            FOR_EACH (block, &loop->blocks) {
                assert_true(block_dominates(graph, loop->header, block) && loop_contains(graph, loop, block));
                assert_true(!loop->outer || loop_contains(graph, loop->outer, block));
            }
        }
        FOR_EACH (block, &graph->order)
            FOR_EACH (successor, &block->successors) {
                if (!block_dominates(graph, successor, block)) continue;
                const Loop *loop = graph_node(graph, successor)->loop;
                assert_true(loop && loop->header == successor && loop_contains(graph, loop, block));
            }
        function_free(function);
    }
}

TEST(a_very_long_chain_needs_no_recursion) {
    Function *function = function_new(NULL, NULL);
    Block *first = function_add_block(function, NULL);
    Block *last = first;
    for (int i = 0; i < 200000; i++) {
        Block *next = function_add_block(function, NULL);
        block_jump(function, last, next);
        last = next;
    }
    block_jump(function, last, function->blocks.items[1]);
    Graph *graph = graph_new(function, &function->arena);
    graph_find_dominators(graph);
    graph_find_loops(graph);
    assert_true(block_dominates(graph, first, last));
    assert_int_equal(graph_node(graph, last)->loop->blocks.count, 200000);
    function_free(function);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dominators_agree_with_their_definition),
        cmocka_unit_test(a_header_dominates_its_loop_and_every_back_edge_makes_one),
        cmocka_unit_test(a_very_long_chain_needs_no_recursion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
