// unroll: replaces an innermost loop that runs a few times, as constants show, by that many copies of its body. Its
// counter is then a constant in each, so checks fold and a small array may become variables.
// Needs: SSA. Leaves the function for ssa and fold. Only users' methods are worth the copies.
//   before:  loop: i = phi entry: 0, body: next       after:  s1 = add s, a[0]
//                  branch lt i, 2: body, done                 s2 = add s1, a[1]
//            body: s = add s, a[i]; next = add i, 1
#include "ir/evaluate.h"
#include "opt/analysis/summary.h"
#include "opt/loops/loop-passes.h"
#include "opt/loops/loops.h"

enum { MOST_ROUNDS = 8, LARGEST_RESULT = 200, MOST_GROWTH = 1500 };

typedef struct Plan {
    Shape shape;
    uint32_t round_count;
    Block *exit;
} Plan;

// Zero if the loop holds another loop or a call, or has more than one handler.
static uint32_t size_of(const Loops *loops, const Loop *loop) {
    uint32_t size = 0;
    FOR_EACH (block, &loop->blocks) {
        const Node *node = graph_node(loops->graph, block);
        if (node->loop != loop || node->is_handler_entry || block->handler != loop->header->handler) return 0;
        FOR_EACH_INSTRUCTION (instruction, block) {
            if (opcode_effects(instruction->op) & WRITES_MEMORY) return 0;
            size += instruction_size(instruction);
        }
    }
    return size;
}

// The header's test alone must end the loop, if nothing else does.
static bool count_rounds(const Loops *loops, Plan *plan) {
    const Block *header = plan->shape.loop->header;
    const Instruction *test = header->last;
    if (test->op != OP_BRANCH || test->sources[1]->kind != LOCATION_INTEGER) return false;
    bool stays_if_true = loop_contains(loops->graph, plan->shape.loop, header->successors.items[0]);
    plan->exit = header->successors.items[stays_if_true];
    Location *counter = test->sources[0];
    const Location *step = counter_step(loops, &plan->shape, counter);
    const Location *start = initial_value(loops, &plan->shape, counter);
    if (!step || step->kind != LOCATION_INTEGER || start->kind != LOCATION_INTEGER ||
        loop_contains(loops->graph, plan->shape.loop, plan->exit))
        return false;
    int64_t value = start->integer;
    for (; plan->round_count <= MOST_ROUNDS; plan->round_count++) {
        if (evaluate_condition(test->condition, counter->storage, value, test->sources[1]->integer) != stays_if_true)
            return true;
        value = evaluate_stored(counter->storage, (int64_t)((uint64_t)value + (uint64_t)step->integer));
    }
    return false;
}

// Puts a copy of one round before the loop.
static void peel(const Loops *loops, Shape *shape) {
    Block *header = shape->loop->header;
    Block *copy = copy_loop(loops, shape, shape->preheader, false);
    Block *latch = copy->first->incoming[copy->first->incoming[0] == shape->preheader];
    block_redirect(shape->preheader, header, copy);
    block_redirect(latch, copy, header);
    block_forget_predecessor(copy, latch);
    block_rename_predecessor(header, shape->preheader, latch);
    for (Instruction *phi = header->first; phi->op == OP_PHI; phi = phi->next)
        *phi_source(phi, latch) = *phi_source(phi, shape->latch);
    shape->preheader = latch;
}

bool unroll_loops(Function *function, const PassContext *context) {
    Loops loops;
    if (context->level == OPTIMIZE_SIZE || method_keeps_small(function->method) ||
        !loops_find(&loops, function, context->scratch))
        return false;
    VECTOR(Plan) plans = {0};
    uint32_t growth = 0;
    FOR_EACH (loop, &loops.graph->loops) {
        const BlockList *ways = &graph_node(loops.graph, loop->header)->predecessors;
        uint32_t size = size_of(&loops, loop);
        if (!size || ways->count != 2 || loops.is_cold[loop->header->id]) continue;
        Plan plan = {.shape = {loop, ways->items[0], ways->items[1]}};
        // Unrolling the loop that the way in belongs to would add more ways.
        const Loop *before = graph_node(loops.graph, plan.shape.preheader)->loop;
        if (before != loop->outer || !count_rounds(&loops, &plan)) continue;
        if (plan.round_count * size > LARGEST_RESULT || (growth += plan.round_count * size) > MOST_GROWTH) continue;
        PUSH(loops.scratch, &plans, plan);
    }
    FOR_EACH (plan, &plans) {
        for (uint32_t round = 0; round < plan.round_count; round++) peel(&loops, &plan.shape);
        block_keep_successor(function, plan.shape.loop->header, plan.exit);
    }
    if (plans.count) remove_unreachable_blocks(function, loops.scratch);
    return plans.count > 0;
}
