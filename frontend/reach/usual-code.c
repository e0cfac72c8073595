// A mistake here costs only time: whatever is left out is compiled when it is called.
#include "frontend/reach/usual-code.h"

#include "frontend/load/definitions.h"
#include "ir/graph.h"

static bool is_of_event_source(const Method *method, const char *name) {
    return !strcmp(method->name, name) && type_is_known(method->owner, "System.Diagnostics.Tracing", "EventSource");
}

// The successor that is taken only if a source is enabled, or null.
static const Block *enabled_successor(const Block *block) {
    const Instruction *branch = block->last, *call = branch->previous;
    if (branch->op != OP_BRANCH || !location_is_integer(branch->sources[1], 0)) return NULL;
    while (call && call->destination != branch->sources[0]) call = call->previous;
    if (!call || call->op != OP_CALL || !is_of_event_source(call->method, "IsEnabled")) return NULL;
    return block->successors.items[branch->condition == CONDITION_EQ];
}

// Marks each block, by id, that can only lead to a throw.
static void find_doomed_blocks(const Graph *graph, bool *is_doomed) {
    for (uint32_t i = graph->order.count; i-- > 0;) {
        const Block *block = graph->order.items[i];
        bool is_lost = block->successors.count || block->last->op != OP_RETURN;
        FOR_EACH (successor, &block->successors) is_lost &= is_doomed[successor->id];
        is_doomed[block->id] = is_lost;
    }
}

// The order is only roughly that of the loops, so a block that follows one may count as inside it.
static void mark_loops(const Graph *graph, uint8_t *uses) {
    uint32_t first = UINT32_MAX;
    for (uint32_t i = graph->order.count; i-- > 0;) {
        const Block *block = graph->order.items[i];
        FOR_EACH (successor, &block->successors) {
            uint32_t order = graph_node(graph, successor)->order;
            if (order <= i && order < first) first = order;
        }
        if (first <= i && uses[block->id]) uses[block->id] = BLOCK_IS_IN_LOOP;
    }
}

const uint8_t *find_block_uses(Arena *arena, const Function *function, bool are_throws_rare) {
    uint8_t *uses = NEW_ARRAY(arena, uint8_t, function->block_id_limit);
    const Graph *graph = graph_new(function, arena);
    bool *is_doomed = NEW_ARRAY(arena, bool, function->block_id_limit);
    if (are_throws_rare) find_doomed_blocks(graph, is_doomed);
    const Block *entry = function->blocks.items[0];
    // The class library only throws in such a method. Elsewhere it may do all of the program's work first.
    if (is_doomed[entry->id] && (function->method->flags & METHOD_IS_FRAMEWORK)) return uses;
    uses[entry->id] = BLOCK_IS_USUAL;
    FOR_EACH (block, &graph->order) {
        if (!uses[block->id]) continue;
        const Block *enabled = enabled_successor(block);
        FOR_EACH (successor, &block->successors)
            if (successor != enabled && (is_doomed[block->id] || !is_doomed[successor->id]))
                uses[successor->id] = BLOCK_IS_USUAL;
        for (const Handler *handler = block->handler; handler && !are_throws_rare; handler = handler->outer)
            uses[handler->entry->id] = BLOCK_IS_USUAL;
    }
    mark_loops(graph, uses);
    return uses;
}

bool has_busy_loop(const Function *function, const uint8_t *uses) {
    enum { INSTRUCTIONS_FOR_A_CALL = 8 };
    uint32_t instruction_count = 0;
    uint32_t call_count = 0;
    FOR_EACH (block, &function->blocks) {
        if (uses[block->id] != BLOCK_IS_IN_LOOP) continue;
        FOR_EACH_INSTRUCTION (instruction, block) {
            instruction_count++;
            call_count += instruction->op == OP_CALL_VIRTUAL || instruction->op == OP_CALL || instruction->op == OP_NEW;
        }
    }
    return instruction_count > call_count * INSTRUCTIONS_FOR_A_CALL;
}
