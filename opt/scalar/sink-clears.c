// sink-clears: CIL zeroes every local on entry. This moves the zeroing of a slot down to the last block that still
// comes before all of its uses and runs at most once, so a struct that only a rare path needs costs nothing elsewhere.
// Needs: no dead blocks.
//   before:  entry: $text = clear                  after:  entry: branch ne ok, 0 -> done, fail
//                   branch ne ok, 0 -> done, fail          fail:  $text = clear
//            fail:  call Append(&$text)                           call Append(&$text)
#include "ir/graph.h"
#include "opt/common/edit.h"
#include "opt/scalar/scalar-passes.h"

static bool is_initialization(const Instruction *instruction) {
    const Location *stored = instruction_stored(instruction);
    if (!stored || stored->kind != LOCATION_SLOT || stored->slot->is_exposed || stored->index || stored->is_volatile)
        return false;
    return instruction->op == OP_CLEAR ||
           (instruction->op == OP_MOVE && instruction->sources[0]->kind <= LOCATION_FLOAT);
}

static void note_use(const Graph *graph, Block **home, Block *block) {
    if (!*home) *home = block;
    while (!block_dominates(graph, *home, block)) *home = graph_node(graph, *home)->dominator;
}

// By slot id: the nearest block that dominates all mentions of the slot, apart from the entry's initializations.
static Block **find_homes(const Function *function, const Graph *graph) {
    Block **homes = NEW_ARRAY(graph->arena, Block *, function->slots.count);
    FOR_EACH (block, &graph->order) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            if (block_index == 0 && is_initialization(instruction)) continue;
            FOR_EACH_OPERAND (operand, instruction)
                if ((*operand)->kind == LOCATION_SLOT) note_use(graph, &homes[(*operand)->slot->id], block);
            FOR_EACH_USE (use, instruction) {
                if ((*use)->kind != LOCATION_SLOT_ADDRESS) continue;
                Block *user = instruction->op == OP_PHI ? instruction->incoming[use - instruction->sources] : block;
                note_use(graph, &homes[(*use)->slot->id], user);
            }
        }
    }
    return homes;
}

// By block id. Every cycle through a block, natural loop or not, has an edge that goes back across it in the order.
static bool *find_repeating_blocks(const Function *function, const Graph *graph) {
    bool *may_repeat = NEW_ARRAY(graph->arena, bool, function->block_id_limit);
    uint32_t end = 0;
    FOR_EACH (block, &graph->order) {
        FOR_EACH (predecessor, &graph_node(graph, block)->predecessors)
            if (graph_node(graph, predecessor)->order >= end) end = graph_node(graph, predecessor)->order + 1;
        may_repeat[block->id] = block_index < end && (block->successors.count || block->handler);
    }
    return may_repeat;
}

bool sink_clears(Function *function, const PassContext *context) {
    if (!function->slots.count || function->blocks.count == 1) return false;
    Graph *graph = graph_new(function, context->scratch);
    graph_find_dominators(graph);
    Block **homes = find_homes(function, graph);
    const bool *may_repeat = find_repeating_blocks(function, graph);
    Block *entry = function->blocks.items[0];
    bool has_changed = false;
    // Backwards, because each initialization goes to the top of its new block.
    for (Instruction *instruction = entry->last, *previous; instruction; instruction = previous) {
        previous = instruction->previous;
        Block *home = is_initialization(instruction) ? homes[instruction->destination->slot->id] : NULL;
        while (home && may_repeat[home->id]) home = graph_node(graph, home)->dominator;
        if (!home || home == entry) continue;
        instruction_unlink(instruction);
        instruction_insert_before(block_body(home), instruction);
        has_changed = true;
    }
    return has_changed;
}
