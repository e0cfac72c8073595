// order: lays the blocks out in reverse postorder, with each loop in one piece and the cold blocks last, and marks
// those as cold. A loop is turned so that a test which leaves it comes last, which saves a jump on each iteration.
// Needs: no dead blocks.
#include <string.h>

#include "opt/cold.h"
#include "opt/edit.h"
#include "opt/passes.h"

typedef struct Cursor {
    const Loop *loop; // Null for the whole function.
    uint32_t next;
} Cursor;

static BlockList order_by_loops(const Graph *graph, Arena *scratch) {
    BlockList order = {0};
    VECTOR(Cursor) open = {0};
    PUSH(scratch, &open, (Cursor){0});
    while (open.count) {
        Cursor *cursor = &LAST(&open);
        const BlockList *blocks = cursor->loop ? &cursor->loop->blocks : &graph->order;
        if (cursor->next == blocks->count) {
            open.count--;
            continue;
        }
        Block *block = blocks->items[cursor->next++];
        const Loop *loop = graph_node(graph, block)->loop;
        if (loop == cursor->loop) {
            PUSH(scratch, &order, block);
        } else if (loop->header == block && loop->outer == cursor->loop) {
            PUSH(scratch, &open, (Cursor){loop, 0});
        }
    }
    return order;
}

static bool leaves_loop(const Graph *graph, const Loop *loop, const Block *block, const Block *next) {
    if (block->last->op != OP_BRANCH || graph_node(graph, block)->loop != loop) return false;
    Block *const *successors = block->successors.items;
    const Block *other = successors[successors[0] == next];
    return block_has_successor(block, next) && !other->is_cold && !loop_contains(graph, loop, other);
}

// `blocks` starts with the loop's warm blocks, header first, and ends with null.
static void turn_loop(const Graph *graph, const Loop *loop, Block **blocks) {
    uint32_t count = 0;
    FOR_EACH (block, &loop->blocks) count += !block->is_cold;
    const Block *last = blocks[count - 1];
    if (last->last->op != OP_JUMP || last->successors.items[0] != loop->header) return;
    uint32_t moved_count = 0;
    for (uint32_t i = 1; i < count; i++) {
        if (!leaves_loop(graph, loop, blocks[i - 1], blocks[i])) continue;
        moved_count = i;
        if (block_has_successor(blocks[i - 1], blocks[count])) break;
    }
    Block **moved = arena_copy(graph->arena, blocks, moved_count * sizeof(Block *));
    memmove(blocks, blocks + moved_count, (count - moved_count) * sizeof(Block *));
    memcpy(blocks + count - moved_count, moved, moved_count * sizeof(Block *));
}

bool order_blocks(Function *function, const PassContext *context) {
    Graph *graph = graph_new(function, context->scratch);
    graph_find_dominators(graph);
    graph_find_loops(graph);
    const bool *is_cold = find_cold_blocks(function, graph, context->scratch);
    BlockList order = order_by_loops(graph, context->scratch);
    Block **layout = NEW_ARRAY(context->scratch, Block *, order.count + 1);
    uint32_t *places = NEW_ARRAY(context->scratch, uint32_t, function->block_id_limit);
    bool has_changed = false;
    uint32_t count = 0;
    for (int wants_cold = 0; wants_cold <= 1; wants_cold++) {
        FOR_EACH (block, &order) {
            if (is_cold[block->id] != wants_cold) continue;
            has_changed |= block->is_cold != wants_cold;
            block->is_cold = wants_cold;
            places[block->id] = count;
            layout[count++] = block;
        }
    }
    // Inner loops come first, so a header is still in its place when its loop's turn comes.
    FOR_EACH (loop, &graph->loops)
        if (!loop->header->is_cold) turn_loop(graph, loop, layout + places[loop->header->id]);
    has_changed |= memcmp(function->blocks.items, layout, count * sizeof(Block *)) != 0;
    memcpy(function->blocks.items, layout, count * sizeof(Block *));
    return has_changed;
}
