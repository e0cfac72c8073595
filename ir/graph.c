// Order, predecessors, definitions and uses. Dominators and loops have files of their own.
#include "ir/graph.h"

// A block on the search's stack, with the edges that are still to follow.
typedef struct Visit {
    Block *block;
    const Handler *handler;
    uint32_t successors_left;
} Visit;

// Handlers come first and successors backwards, so that reverse postorder has the first successor first.
static Block *next_edge(Visit *visit) {
    if (visit->handler) {
        Block *entry = visit->handler->entry;
        visit->handler = visit->handler->outer;
        return entry;
    }
    return visit->successors_left ? visit->block->successors.items[--visit->successors_left] : NULL;
}

// This also counts the edges into each block, as the capacity of its predecessors.
static void find_order(Graph *graph, const Function *function) {
    uint32_t capacity = function->block_id_limit;
    Visit *stack = NEW_ARRAY(graph->arena, Visit, capacity);
    Block **order = NEW_ARRAY(graph->arena, Block *, capacity);
    uint32_t depth = 0;
    uint32_t first = capacity;
    Block *next = function->blocks.items[0];
    do {
        if (next) graph_node(graph, next)->predecessors.capacity++;
        if (!next) {
            order[--first] = stack[--depth].block;
        } else if (!graph_node(graph, next)->is_reachable) {
            graph_node(graph, next)->is_reachable = true;
            stack[depth++] = (Visit){next, next->handler, next->successors.count};
        }
        next = depth ? next_edge(&stack[depth - 1]) : NULL;
    } while (depth);
    graph->order = (BlockList){order + first, capacity - first, capacity - first};
}

static void add_predecessor(Graph *graph, const Block *block, Block *predecessor) {
    BlockList *predecessors = &graph_node(graph, block)->predecessors;
    if (!predecessors->count || LAST(predecessors) != predecessor)
        predecessors->items[predecessors->count++] = predecessor;
}

static void make_room_for_predecessors(Graph *graph, const Function *function) {
    size_t total = 0;
    for (uint32_t id = 0; id < function->block_id_limit; id++) total += graph->nodes[id].predecessors.capacity;
    Block **room = NEW_ARRAY(graph->arena, Block *, total);
    for (uint32_t id = 0; id < function->block_id_limit; id++) {
        graph->nodes[id].predecessors.items = room;
        room += graph->nodes[id].predecessors.capacity;
    }
}

Graph *graph_new(const Function *function, Arena *arena) {
    Graph *graph = NEW(arena, Graph);
    graph->arena = arena;
    graph->nodes = NEW_ARRAY(arena, Node, function->block_id_limit);
    find_order(graph, function);
    make_room_for_predecessors(graph, function);
    FOR_EACH (block, &graph->order) {
        graph_node(graph, block)->order = block_index;
        FOR_EACH (successor, &block->successors) add_predecessor(graph, successor, block);
        for (const Handler *handler = block->handler; handler; handler = handler->outer) {
            graph_node(graph, handler->entry)->is_handler_entry = true;
            add_predecessor(graph, handler->entry, block);
        }
    }
    return graph;
}

Instruction **find_definitions(const Function *function, Arena *arena) {
    Instruction **definitions = NEW_ARRAY(arena, Instruction *, function->variable_count);
    FOR_EACH (block, &function->blocks)
        FOR_EACH_INSTRUCTION (instruction, block)
            FOR_EACH_RESULT (result, instruction) definitions[(*result)->id] = instruction;
    return definitions;
}

uint32_t *count_uses(const Function *function, Arena *arena) {
    uint32_t *counts = NEW_ARRAY(arena, uint32_t, function->variable_count);
    FOR_EACH (block, &function->blocks)
        FOR_EACH_INSTRUCTION (instruction, block)
            FOR_EACH_USE (use, instruction)
                if (location_is_variable(*use)) counts[(*use)->id]++;
    return counts;
}
