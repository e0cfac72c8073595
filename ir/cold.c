#include "ir/cold.h"

#include "ir/weights.h"

// A block is doomed if every path from it ends without a return, or passes a block that is marked cold.
static bool is_doomed(const Block *block, const bool *doomed) {
    if (!block->successors.count) return block->last->op != OP_RETURN;
    FOR_EACH (successor, &block->successors)
        if (!doomed[successor->id]) return false;
    return true;
}

// float_to_int gives the least integer for NaN and for a number out of range, and the importer tests for that to
// saturate.
static bool is_unlikely_edge(const Instruction *end, uint32_t index) {
    if (has_odds(end)) return measured_share(end, index) == 0;
    if (end->op != OP_BRANCH || end->condition != (index ? CONDITION_NE : CONDITION_EQ)) return false;
    return location_is_integer(end->sources[1], end->sources[1]->storage == STORAGE_I4 ? INT32_MIN : INT64_MIN) &&
           end->previous && end->previous->op == OP_FLOAT_TO_INT;
}

bool *find_cold_blocks(const Function *function, const Graph *graph, Arena *arena) {
    bool *doomed = NEW_ARRAY(arena, bool, function->block_id_limit);
    bool *is_cold = NEW_ARRAY(arena, bool, function->block_id_limit);
    for (uint32_t i = graph->order.count; i-- > 0;) {
        const Block *block = graph->order.items[i];
        doomed[block->id] = block->is_cold || is_doomed(block, doomed);
        is_cold[block->id] = true;
    }
    Block *entry = function->blocks.items[0];
    if (doomed[entry->id]) return is_cold;
    BlockList warm = {0};
    PUSH(arena, &warm, entry);
    is_cold[entry->id] = false;
    FOR_EACH (block, &warm) {
        FOR_EACH (successor, &block->successors) {
            if (doomed[successor->id] || !is_cold[successor->id] || is_unlikely_edge(block->last, successor_index))
                continue;
            is_cold[successor->id] = false;
            PUSH(arena, &warm, successor);
        }
    }
    return is_cold;
}
