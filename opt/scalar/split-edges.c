// split-edges: gives a block of its own to each edge that leads from a branch or a switch to a join or to phis.
// The cases of a switch that have one target share one block. Edges to handlers stay, as those have no phis.
// Needs: SSA.
#include "ir/graph.h"
#include "opt/common/edit.h"
#include "opt/scalar/scalar-passes.h"

static Block *add_edge_block(Function *function, Block *from, Block *to) {
    Block *middle = function_add_block(function, NULL);
    middle->is_cold = from->is_cold || to->is_cold;
    block_jump(function, middle, to);
    middle->last->cil_offset = from->last->cil_offset;
    middle->last->site = from->last->site;
    block_rename_predecessor(to, from, middle);
    return middle;
}

bool split_edges(Function *function, const PassContext *context) {
    typedef struct Split {
        Block *from, *middle;
    } Split;
    Graph *graph = graph_new(function, context->scratch);
    Split *latest = NEW_ARRAY(context->scratch, Split, function->block_id_limit); // By target.
    uint32_t old_count = function->blocks.count;
    FOR_EACH (block, &graph->order) {
        if (block->last->op == OP_JUMP) continue;
        FOR_EACH (target, &block->successors) {
            if (graph_node(graph, target)->predecessors.count < 2 && target->first->op != OP_PHI) continue;
            Split *split = &latest[target->id];
            if (split->from != block) *split = (Split){block, add_edge_block(function, block, target)};
            block->successors.items[target_index] = split->middle;
        }
    }
    return function->blocks.count != old_count;
}
