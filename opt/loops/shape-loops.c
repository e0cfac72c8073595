// shape-loops: gives each loop that is not cold one block that leads into it, and one that leads back. Needs: SSA.
//   before:  entry: branch ne a, 0: loop, done       after:  entry: branch ne a, 0: way, done
//                                                            way:   jump loop
#include "opt/loops/loop-passes.h"
#include "opt/loops/loops.h"

static void funnel(Function *function, Block *header, const BlockList *sources) {
    Block *block = function_add_block(function, header->handler);
    for (Instruction *phi = header->first; phi->op == OP_PHI; phi = phi->next) {
        Location *value = *phi_source(phi, sources->items[0]);
        bool are_equal = true;
        FOR_EACH (source, sources) are_equal &= same_value(*phi_source(phi, source), value);
        if (!are_equal) {
            value = new_local(function, phi->destination->storage, phi->destination->type);
            Instruction *merge = append_like(function, block, phi, OP_PHI, value, 0, NULL);
            FOR_EACH (source, sources) phi_add_source(function, merge, source, *phi_source(phi, source));
        }
        phi_add_source(function, phi, block, value);
    }
    append_like(function, block, header->first, OP_JUMP, NULL, 0, NULL);
    PUSH(&function->arena, &block->successors, header);
    FOR_EACH (source, sources) {
        block_redirect(source, header, block);
        block_forget_predecessor(header, source);
    }
}

bool shape_loops(Function *function, const PassContext *context) {
    // An interpreter's loop comes back from each of its cases, and is best left so.
    enum { MOST_LATCHES = 8 };
    Loops loops;
    if (!loops_find(&loops, function, context->scratch)) return false;
    bool has_changed = false;
    FOR_EACH (loop, &loops.graph->loops) {
        const Node *node = graph_node(loops.graph, loop->header);
        if (loops.is_cold[loop->header->id] || node->is_handler_entry || node->predecessors.count > MOST_LATCHES)
            continue;
        BlockList ways[2] = {{0}, {0}};
        FOR_EACH (predecessor, &node->predecessors)
            PUSH(loops.scratch, &ways[loop_contains(loops.graph, loop, predecessor)], predecessor);
        bool lacks_preheader = ways[0].count > 1 || ways[0].items[0]->last->op != OP_JUMP;
        if (lacks_preheader) funnel(function, loop->header, &ways[0]);
        if (ways[1].count > 1) funnel(function, loop->header, &ways[1]);
        has_changed |= lacks_preheader || ways[1].count > 1;
    }
    return has_changed;
}
