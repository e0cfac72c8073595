// order: lays the blocks out in reverse postorder, with each loop in one piece and the cold blocks last, and marks
// those as cold. A block still comes after the ones that dominate it. Needs: no dead blocks.
#include "opt/analysis/cold.h"
#include "opt/scalar/scalar-passes.h"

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

bool order_blocks(Function *function, const PassContext *context) {
    Graph *graph = graph_new(function, context->scratch);
    graph_find_dominators(graph);
    graph_find_loops(graph);
    const bool *is_cold = find_cold_blocks(function, graph, context->scratch);
    BlockList order = order_by_loops(graph, context->scratch);
    bool has_changed = false;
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
