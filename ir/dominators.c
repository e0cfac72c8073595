// Dominators, by Lengauer and Tarjan's method with path compression: O(edges * log blocks) on any graph.
//
// A block that has a handler is two vertices. Edges to handlers leave its start, and ordinary edges leave its end.
// Only an end counts as a dominator, so nothing that a block defines is available in its handlers.
#include "ir/graph.h"

// Vertices are numbered in depth-first preorder from 1. Zero means none.
typedef struct Vertex {
    Block *block;
    bool is_start, is_end;
    uint32_t parent, semidominator, dominator;
    uint32_t ancestor, best; // The forest of vertices done so far, and the least semidominator on the way up.
    uint32_t bucket, next_in_bucket;
} Vertex;

typedef struct Search {
    Graph *graph;
    Vertex *vertices;
    uint32_t count;
    uint32_t *starts, *ends; // By a block's place in the graph's order.
    uint32_t *path;
} Search;

typedef struct Edge {
    uint32_t from;
    Block *to;
    bool is_to_end;
} Edge;

static void number_vertices(Search *search) {
    Graph *graph = search->graph;
    VECTOR(Edge) pending = {0};
    PUSH(graph->arena, &pending, (Edge){.to = graph->order.items[0]});
    while (pending.count) {
        Edge edge = POP(&pending);
        Block *block = edge.to;
        uint32_t order = graph_node(graph, block)->order;
        if (!edge.is_to_end && search->starts[order]) continue;
        uint32_t number = ++search->count;
        Vertex *vertex = &search->vertices[number];
        *vertex = (Vertex){.block = block, .parent = edge.from, .semidominator = number, .best = number};
        vertex->is_start = !edge.is_to_end;
        vertex->is_end = edge.is_to_end || !block->handler;
        if (vertex->is_start) search->starts[order] = number;
        if (vertex->is_end) {
            search->ends[order] = number;
            FOR_EACH (successor, &block->successors) PUSH(graph->arena, &pending, (Edge){number, successor, false});
            continue;
        }
        PUSH(graph->arena, &pending, (Edge){number, block, true});
        for (const Handler *handler = block->handler; handler; handler = handler->outer)
            PUSH(graph->arena, &pending, (Edge){number, handler->entry, false});
    }
}

// The vertex with the least semidominator on the forest's path from `number` up to, but without, its root.
static uint32_t best_ancestor(Search *search, uint32_t number) {
    Vertex *vertices = search->vertices;
    uint32_t length = 0;
    for (uint32_t at = number; vertices[vertices[at].ancestor].ancestor; at = vertices[at].ancestor)
        search->path[length++] = at;
    while (length) {
        Vertex *vertex = &vertices[search->path[--length]];
        const Vertex *ancestor = &vertices[vertex->ancestor];
        if (vertices[ancestor->best].semidominator < vertices[vertex->best].semidominator)
            vertex->best = ancestor->best;
        vertex->ancestor = ancestor->ancestor;
    }
    return vertices[number].best;
}

static uint32_t find_semidominator(Search *search, const Vertex *vertex) {
    uint32_t least = vertex->parent;
    if (!vertex->is_start) return least;
    const Node *node = graph_node(search->graph, vertex->block);
    const uint32_t *sources = node->is_handler_entry ? search->starts : search->ends;
    FOR_EACH (predecessor, &node->predecessors) {
        uint32_t best = best_ancestor(search, sources[graph_node(search->graph, predecessor)->order]);
        if (search->vertices[best].semidominator < least) least = search->vertices[best].semidominator;
    }
    return least;
}

static void find_vertex_dominators(Search *search) {
    Vertex *vertices = search->vertices;
    for (uint32_t number = search->count; number > 1; number--) {
        Vertex *vertex = &vertices[number];
        vertex->semidominator = find_semidominator(search, vertex);
        vertex->next_in_bucket = vertices[vertex->semidominator].bucket;
        vertices[vertex->semidominator].bucket = number;
        vertex->ancestor = vertex->parent;
        Vertex *parent = &vertices[vertex->parent];
        for (uint32_t waiting = parent->bucket; waiting; waiting = vertices[waiting].next_in_bucket) {
            uint32_t best = best_ancestor(search, waiting);
            bool is_higher = vertices[best].semidominator < vertices[waiting].semidominator;
            vertices[waiting].dominator = is_higher ? best : vertex->parent;
        }
        parent->bucket = 0;
    }
    for (uint32_t number = 2; number <= search->count; number++) {
        Vertex *vertex = &vertices[number];
        if (vertex->dominator != vertex->semidominator) vertex->dominator = vertices[vertex->dominator].dominator;
    }
}

// Numbers the tree in preorder. A dominator precedes its children in reverse postorder, so two sweeps do it.
static void build_tree(Graph *graph) {
    uint32_t *sizes = NEW_ARRAY(graph->arena, uint32_t, graph->order.count);
    for (uint32_t i = graph->order.count; i-- > 0;) {
        Node *node = graph_node(graph, graph->order.items[i]);
        node->dominated.count = 0;
        sizes[i]++;
        if (node->dominator) sizes[graph_node(graph, node->dominator)->order] += sizes[i];
    }
    FOR_EACH (block, &graph->order) {
        Node *node = graph_node(graph, block);
        if (node->dominator) {
            Node *parent = graph_node(graph, node->dominator);
            const BlockList *elders = &parent->dominated;
            node->tree_first = 1 + (elders->count ? graph_node(graph, LAST(elders))->tree_last : parent->tree_first);
            PUSH(graph->arena, &parent->dominated, block);
        }
        node->tree_last = node->tree_first + sizes[block_index] - 1;
    }
}

void graph_find_dominators(Graph *graph) {
    if (graph->order.count == 1) return;
    uint32_t most_vertices = graph->order.count;
    FOR_EACH (block, &graph->order) most_vertices += block->handler != NULL;
    Search search = {
        .graph = graph,
        .vertices = NEW_ARRAY(graph->arena, Vertex, most_vertices + 1),
        .starts = NEW_ARRAY(graph->arena, uint32_t, graph->order.count),
        .ends = NEW_ARRAY(graph->arena, uint32_t, graph->order.count),
        .path = NEW_ARRAY(graph->arena, uint32_t, most_vertices),
    };
    number_vertices(&search);
    find_vertex_dominators(&search);
    for (uint32_t number = 2; number <= search.count; number++) {
        const Vertex *vertex = &search.vertices[number];
        if (!vertex->is_start) continue;
        const Vertex *above = &search.vertices[vertex->dominator];
        graph_node(graph, vertex->block)->dominator =
            above->is_end ? above->block : graph_node(graph, above->block)->dominator;
    }
    build_tree(graph);
}

bool block_dominates(const Graph *graph, const Block *a, const Block *b) {
    const Node *upper = graph_node(graph, a);
    const Node *lower = graph_node(graph, b);
    if (!upper->is_reachable || !lower->is_reachable) return a == b;
    return upper->tree_first <= lower->tree_first && lower->tree_first <= upper->tree_last;
}
