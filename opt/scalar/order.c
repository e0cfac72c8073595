// order: lays the blocks out in reverse postorder, with each loop in one piece and the cold blocks last, and marks
// those as cold. Where a branch has odds, its likelier way follows it. A block still comes after the ones that dominate
// it. Needs: no dead blocks.
#include "ir/cold.h"
#include "ir/weights.h"
#include "opt/scalar/scalar-passes.h"

static const double LEAST_FIRST_SHARE = 0.4, RARE_SHARE = 0.02;

// A loop whose blocks are being laid out.
typedef struct OpenLoop {
    const Loop *loop; // Null for the whole function.
    uint32_t next;
} OpenLoop;

static BlockList order_by_loops(const Graph *graph, Arena *scratch) {
    BlockList order = {0};
    VECTOR(OpenLoop) open = {0};
    PUSH(scratch, &open, (OpenLoop){0});
    while (open.count) {
        OpenLoop *innermost = &LAST(&open);
        const BlockList *blocks = innermost->loop ? &innermost->loop->blocks : &graph->order;
        if (innermost->next == blocks->count) {
            open.count--;
            continue;
        }
        Block *block = blocks->items[innermost->next++];
        const Loop *loop = graph_node(graph, block)->loop;
        if (loop == innermost->loop) {
            PUSH(scratch, &order, block);
        } else if (loop->header == block && loop->outer == innermost->loop) {
            PUSH(scratch, &open, (OpenLoop){loop, 0});
        }
    }
    return order;
}

// The first successor comes first in the order.
static bool put_likely_first(const Function *function) {
    bool has_changed = false;
    FOR_EACH (block, &function->blocks) {
        Instruction *branch = block->last;
        if (!has_odds(branch) || measured_share(branch, 0) >= LEAST_FIRST_SHARE) continue;
        branch->condition = condition_negated(branch->condition, storage_is_float(branch->sources[0]->storage));
        branch->odds = (uint16_t)(ODDS_SCALE + 2 - branch->odds);
        Block *first = block->successors.items[0];
        block->successors.items[0] = block->successors.items[1];
        block->successors.items[1] = first;
        has_changed = true;
    }
    return has_changed;
}

// A way that a profile shows to be rare goes out of line too, unless it leaves a loop or leads to one.
static void mark_rare_ways(const Function *function, const Graph *graph, Arena *scratch) {
    bool *has_loop = NEW_ARRAY(scratch, bool, function->block_id_limit);
    FOR_EACH (loop, &graph->loops)
        for (const Block *block = loop->header; block && !has_loop[block->id];
             block = graph_node(graph, block)->dominator)
            has_loop[block->id] = true;
    FOR_EACH (block, &graph->order) {
        if (!has_odds(block->last) || measured_share(block->last, 1) > RARE_SHARE) continue;
        Block *rare = block->successors.items[1];
        const Node *node = graph_node(graph, rare);
        if (node->predecessors.count == 1 && node->loop == graph_node(graph, block)->loop && !has_loop[rare->id])
            block->last->odds = ODDS_SCALE + 1;
    }
}

bool order_blocks(Function *function, const PassContext *context) {
    bool has_changed = put_likely_first(function);
    Graph *graph = graph_new(function, context->scratch);
    graph_find_dominators(graph);
    graph_find_loops(graph);
    mark_rare_ways(function, graph, context->scratch);
    const bool *is_cold = find_cold_blocks(function, graph, context->scratch);
    BlockList order = order_by_loops(graph, context->scratch);
    uint32_t count = 0;
    for (int wants_cold = 0; wants_cold <= 1; wants_cold++) {
        FOR_EACH (block, &order) {
            if (is_cold[block->id] != wants_cold) continue;
            has_changed |= function->blocks.items[count] != block || block->is_cold != wants_cold;
            block->is_cold = wants_cold;
            function->blocks.items[count++] = block;
        }
    }
    return has_changed;
}
