// Natural loops. Headers are taken from last to first, so each loop is complete before the one around it.
#include "ir/graph.h"

static Loop *outermost(Loop *loop) {
    while (loop->outer) loop = loop->outer;
    return loop;
}

// Walks back from the latches in `pending` to the header, stepping over inner loops.
static void claim_blocks(Graph *graph, Loop *loop, BlockList *pending) {
    graph_node(graph, loop->header)->loop = loop;
    while (pending->count) {
        Node *node = graph_node(graph, POP(pending));
        if (node->loop) {
            Loop *inner = outermost(node->loop);
            if (inner == loop) continue;
            inner->outer = loop;
            node = graph_node(graph, inner->header);
        } else {
            node->loop = loop;
        }
        FOR_EACH (predecessor, &node->predecessors) PUSH(graph->arena, pending, predecessor);
    }
}

static void find_latches(Graph *graph, const Block *header, BlockList *latches) {
    const Node *node = graph_node(graph, header);
    FOR_EACH (predecessor, &node->predecessors) {
        // A handler that guards its own entry is not entered from that block's end.
        if (predecessor == header && node->is_handler_entry) continue;
        if (block_dominates(graph, header, predecessor)) PUSH(graph->arena, latches, predecessor);
    }
}

void graph_find_loops(Graph *graph) {
    graph->loops.count = 0;
    FOR_EACH (block, &graph->order) graph_node(graph, block)->loop = NULL;
    BlockList pending = {0};
    for (uint32_t i = graph->order.count; i-- > 0;) {
        find_latches(graph, graph->order.items[i], &pending);
        if (!pending.count) continue;
        Loop *loop = NEW(graph->arena, Loop);
        loop->header = graph->order.items[i];
        claim_blocks(graph, loop, &pending);
        PUSH(graph->arena, &graph->loops, loop);
    }
    for (uint32_t i = graph->loops.count; i-- > 0;) {
        Loop *loop = graph->loops.items[i];
        loop->depth = loop->outer ? loop->outer->depth + 1 : 1;
    }
    FOR_EACH (block, &graph->order)
        for (Loop *loop = graph_node(graph, block)->loop; loop; loop = loop->outer)
            PUSH(graph->arena, &loop->blocks, block);
}

bool loop_contains(const Graph *graph, const Loop *loop, const Block *block) {
    const Loop *around = graph_node(graph, block)->loop;
    while (around && around->depth > loop->depth) around = around->outer;
    return around == loop;
}
