// hoist: moves what a loop computes or loads again and again to the block before it. Needs: SSA, shape-loops.
//   before:  way:  jump loop                   after:  way:  check_null a
//            loop: check_null a                              n = move a.length
//                  n = move a.length                         jump loop
//                  branch lt i, n: body, done          loop: branch lt i, n: body, done
// A check moves only from the start of the header, where nothing that can be seen comes before it. A load moves if
// nothing in the loop may write its memory and it cannot fault. It cannot if it too comes from the start of the header,
// or if its object is known not to be null and to have that field.
#include "opt/loops/invariants.h"
#include "opt/loops/loop-passes.h"

static bool is_movable_check(const Invariants *invariants, Instruction *instruction) {
    uint32_t effects = instruction_effects(instruction);
    return invariants->is_certain && effects == MAY_THROW && !instruction->destination &&
           instruction->block->handler == invariants->shape.preheader->handler &&
           has_invariant_uses(invariants, instruction);
}

static bool hoist_from(Invariants *invariants, const Block *block) {
    bool has_changed = false;
    FOR_EACH_INSTRUCTION (instruction, block) {
        if (can_move_out(invariants, instruction) || is_movable_check(invariants, instruction)) {
            if (instruction->op == OP_CHECK_NULL) mark_not_null(invariants, instruction->sources[0]);
            move_to_end(instruction, invariants->shape.preheader);
            has_changed = true;
        } else if (instruction_effects(instruction) & (MAY_THROW | WRITES_MEMORY | IS_PINNED | ENDS_BLOCK)) {
            invariants->is_certain = false;
        }
    }
    return has_changed;
}

bool hoist_invariants(Function *function, const PassContext *context) {
    enum { MOST_LOOP_BLOCKS = 400, SMALL_LOOP_BLOCKS = 6 };
    Loops loops;
    if (!loops_find(&loops, function, context->scratch)) return false;
    Aliases aliases = aliases_new(&loops.values);
    const Relations *relations = relations_new(&loops.values, loops.graph);
    bool has_changed = false;
    FOR_EACH (loop, &loops.graph->loops) {
        Shape shape;
        if (loop->blocks.count > MOST_LOOP_BLOCKS || !loop_shape(&loops, loop, &shape)) continue;
        Invariants invariants = invariants_new(&loops, &aliases, relations, shape);
        // What runs in only some rounds would mostly take a register for nothing.
        FOR_EACH (block, &loop->blocks) {
            bool is_own = graph_node(loops.graph, block)->loop == loop && !loops.is_cold[block->id];
            if (is_own && (block_dominates(loops.graph, block, shape.latch) || loop->blocks.count <= SMALL_LOOP_BLOCKS))
                has_changed |= hoist_from(&invariants, block);
        }
    }
    return has_changed;
}
