// merge-blocks: joins a block to the only one that leads to it, and bypasses blocks that hold only phis and a jump.
// It drops a branch whose ways do the same, and a handler if nothing that it guards can throw, or if it is a cleanup
// that does nothing. Needs: SSA, no dead blocks.
#include "ir/graph.h"
#include "opt/analysis/values.h"
#include "opt/scalar/scalar-passes.h"

static bool is_empty_cleanup(const Handler *handler) {
    const Instruction *second = handler->entry->first->next;
    return handler->kind == HANDLER_CLEANUP && second->op == OP_RESUME && handler->entry->handler == handler->outer;
}

static Handler *first_needed(Handler *handler, const bool *is_needed) {
    while (handler && !is_needed[handler->entry->id]) handler = handler->outer;
    return handler;
}

static bool drop_idle_handlers(Function *function, Arena *scratch) {
    bool *is_needed = NULL; // By the id of the entry.
    FOR_EACH (block, &function->blocks) {
        if (!block->handler) continue;
        if (!is_needed) is_needed = NEW_ARRAY(scratch, bool, function->block_id_limit);
        if (!block_may_throw(block)) continue;
        for (const Handler *handler = block->handler; handler; handler = handler->outer)
            is_needed[handler->entry->id] |= !is_empty_cleanup(handler);
    }
    if (!is_needed) return false;
    FOR_EACH (block, &function->blocks) {
        block->handler = first_needed(block->handler, is_needed);
        for (Handler *handler = block->handler; handler; handler = handler->outer)
            handler->outer = first_needed(handler->outer, is_needed);
    }
    return remove_unreachable_blocks(function, scratch);
}

typedef struct Merger {
    Function *function;
    Arena *scratch;
    Graph *graph;
    uint32_t *use_counts; // Null until they are needed.
} Merger;

static bool is_loop_header(const Merger *merger, const Block *block) {
    const Node *node = graph_node(merger->graph, block);
    FOR_EACH (predecessor, &node->predecessors)
        if (graph_node(merger->graph, predecessor)->order >= node->order) return true;
    return false;
}

static bool phis_feed_only(Merger *merger, Block *block, Block *target) {
    if (block->first->op != OP_PHI) return true;
    if (!merger->use_counts) merger->use_counts = count_uses(merger->function, merger->scratch);
    for (const Instruction *phi = block->first; phi->op == OP_PHI; phi = phi->next) {
        uint32_t count = 0;
        for (Instruction *reader = target->first; reader->op == OP_PHI; reader = reader->next)
            count += *phi_source(reader, block) == phi->destination;
        if (count != merger->use_counts[phi->destination->id]) return false;
    }
    return true;
}

static bool can_bypass(Merger *merger, Block *block) {
    enum { MOST_PREDECESSORS = 64 };
    if (block->first->op == OP_CATCH || block_body(block)->op != OP_JUMP) return false;
    Block *target = block->successors.items[0];
    const BlockList *predecessors = &graph_node(merger->graph, block)->predecessors;
    if (target == block || !predecessors->count || is_loop_header(merger, block)) return false;
    if (target->first->op != OP_PHI) return block->first->op != OP_PHI;
    // A loop keeps its one way in and its one way round.
    if (block->first->op != OP_PHI && predecessors->count == 1) return false;
    if (predecessors->count > MOST_PREDECESSORS || is_loop_header(merger, target)) return false;
    FOR_EACH (predecessor, predecessors)
        if (block_has_successor(predecessor, target)) return false;
    return phis_feed_only(merger, block, target);
}

static Location *value_from(Block *block, Block *predecessor, Location *value) {
    for (Instruction *phi = block->first; phi->op == OP_PHI; phi = phi->next)
        if (phi->destination == value) return *phi_source(phi, predecessor);
    return value;
}

static void count_use(const Merger *merger, const Location *value, int change) {
    if (merger->use_counts && location_is_variable(value)) merger->use_counts[value->id] += (uint32_t)change;
}

static void bypass(Merger *merger, Block *block) {
    Block *target = block->successors.items[0];
    FOR_EACH (predecessor, &graph_node(merger->graph, block)->predecessors) {
        block_redirect(predecessor, block, target);
        for (Instruction *phi = target->first; phi->op == OP_PHI; phi = phi->next) {
            Location *value = value_from(block, predecessor, *phi_source(phi, block));
            phi_add_source(merger->function, phi, predecessor, value);
            count_use(merger, value, 1);
        }
    }
    for (Instruction *phi = target->first; phi->op == OP_PHI; phi = phi->next)
        count_use(merger, *phi_source(phi, block), -1);
    for (Instruction *phi = block->first; phi->op == OP_PHI; phi = phi->next)
        FOR_EACH_USE (use, phi) count_use(merger, *use, -1);
    block_forget_predecessor(target, block);
}

// From last to first, so that each target is final and each list of predecessors is still whole when it is needed.
static bool bypass_empty_blocks(Function *function, Arena *scratch) {
    Merger merger = {function, scratch, graph_new(function, scratch), NULL};
    bool has_changed = false;
    for (uint32_t i = merger.graph->order.count; i-- > 0;) {
        Block *block = merger.graph->order.items[i];
        if (!can_bypass(&merger, block)) continue;
        bypass(&merger, block);
        has_changed = true;
    }
    return has_changed && remove_unreachable_blocks(function, scratch);
}

// Where the edge leads once it has passed a block that only jumps. `from` becomes the last block on the way.
static Block *destination_of(Block *successor, Block **from) {
    if (successor->first->op != OP_JUMP) return successor;
    *from = successor;
    return successor->successors.items[0];
}

// `a.CompareTo(b) < 0` leaves a test between equal and greater, whose two ways give the same.
static bool drop_idle_branches(Function *function, Arena *scratch) {
    bool has_changed = false;
    FOR_EACH (block, &function->blocks) {
        if (block->last->op != OP_BRANCH) continue;
        Block *ways[2] = {block, block};
        const Block *join = destination_of(block->successors.items[0], &ways[0]);
        bool is_idle = join == destination_of(block->successors.items[1], &ways[1]);
        for (Instruction *phi = join->first; is_idle && phi->op == OP_PHI; phi = phi->next)
            is_idle = same_value(*phi_source(phi, ways[0]), *phi_source(phi, ways[1]));
        if (is_idle) block_keep_successor(function, block, block->successors.items[0]);
        has_changed |= is_idle;
    }
    if (has_changed) remove_unreachable_blocks(function, scratch);
    return has_changed;
}

static void absorb(Block *block, Block *next) {
    instruction_unlink(block->last);
    FOR_EACH_INSTRUCTION (instruction, next) {
        if (instruction->op == OP_PHI) {
            instruction->op = OP_MOVE;
            instruction->incoming = NULL;
        }
        block_append(block, instruction);
    }
    next->first = next->last = NULL;
    block->successors = next->successors;
    block->is_cold |= next->is_cold;
    FOR_EACH (successor, &block->successors) block_rename_predecessor(successor, next, block);
}

static bool join_straight_lines(Function *function, Arena *scratch) {
    uint32_t *edge_counts = NEW_ARRAY(scratch, uint32_t, function->block_id_limit);
    FOR_EACH (block, &function->blocks)
        FOR_EACH (successor, &block->successors) edge_counts[successor->id]++;
    bool has_changed = false;
    FOR_EACH (block, &function->blocks) {
        while (block->last && block->last->op == OP_JUMP) {
            Block *next = block->successors.items[0];
            if (edge_counts[next->id] != 1 || (next->handler != block->handler && block_may_throw(next))) break;
            absorb(block, next);
            has_changed = true;
        }
    }
    return has_changed && remove_unreachable_blocks(function, scratch);
}

bool merge_blocks(Function *function, const PassContext *context) {
    if (function->blocks.count == 1) return false;
    bool has_changed = join_straight_lines(function, context->scratch);
    has_changed |= drop_idle_handlers(function, context->scratch);
    has_changed |= drop_idle_branches(function, context->scratch);
    has_changed |= bypass_empty_blocks(function, context->scratch);
    if (has_changed) join_straight_lines(function, context->scratch);
    return has_changed;
}
