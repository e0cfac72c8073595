// What follows from a function's edges: order, predecessors, dominators and loops. Edges to handlers count.
// It is a snapshot in the given arena, and holds until an edge changes. Nothing here recurses.
#pragma once

#include "ir/function.h"

typedef struct Loop {
    Block *header;
    struct Loop *outer;
    uint32_t depth;   // 1 for an outermost loop.
    BlockList blocks; // In reverse postorder, those of inner loops included.
} Loop;

typedef struct Node {
    bool is_reachable, is_handler_entry;
    uint32_t order;         // Its index in graph->order.
    BlockList predecessors; // Reachable ones, each once. Those of a handler's entry are the blocks that it guards.
    // Filled by graph_find_dominators.
    Block *dominator;    // The immediate one.
    BlockList dominated; // Its children in the tree, in reverse postorder.
    uint32_t tree_first, tree_last;
    // Filled by graph_find_loops.
    Loop *loop; // The innermost, or null.
} Node;

typedef struct Graph {
    Arena *arena;
    BlockList order;      // The reachable blocks in reverse postorder.
    Node *nodes;          // By block id.
    VECTOR(Loop *) loops; // Inner ones before those that hold them.
} Graph;

Graph *graph_new(const Function *function, Arena *arena);
static inline Node *graph_node(const Graph *graph, const Block *block) { return &graph->nodes[block->id]; }

// A block dominates another if every path to that one runs through its end. So it never dominates its own handlers.
void graph_find_dominators(Graph *graph);
// Also true if they are the same block.
bool block_dominates(const Graph *graph, const Block *a, const Block *b);

// Finds natural loops; it needs the dominators. A cycle with two entries is not one, nor is one that leaves
// its header for a handler: a loop's header dominates all of its blocks.
void graph_find_loops(Graph *graph);
bool loop_contains(const Graph *graph, const Loop *loop, const Block *block);

// For SSA: the instruction that assigns each variable, by id. Null for a parameter.
Instruction **find_definitions(const Function *function, Arena *arena);
// How often each variable is read, by id.
uint32_t *count_uses(const Function *function, Arena *arena);
