// version-loops: tests, before an innermost loop, that its checks cannot fail in any round. If so a copy without them
// runs, from which more can be hoisted. If not the loop runs as it was, so each exception still comes at its moment.
// Needs: SSA, shape-loops. Leaves the function for ssa.
//   before:  loop: branch lt i, n: body, done        after:  way:  branch lt start, n: next, slow
//            body: check_bounds i, length                    ...   branch ult start, length: next, slow
//                                                            ...   branch ult n - 1, length: loop, slow
// An index may be any monotonic function of the counter. It is computed in 64 bits for the first and the last round,
// so it cannot wrap in between. Only users' methods are worth the second copy.
#include "opt/loops/invariants.h"
#include "opt/loops/loop-passes.h"

enum { LARGEST_LOOP = 160, DEEPEST_INDEX = 4 };

// What becomes of an instruction of the loop. A test that "goes" is made before the loop, and leaves the fast copy.
typedef enum StepKind {
    MOVE_OUT,
    TEST_ONCE,        // A check or a branch on invariants: it goes.
    TEST_FIRST_ROUND, // A way out that stays.
    TEST_COUNTER,     // The way out that bounds the counter. It stays.
    TEST_BOTH_ENDS,   // A check or a branch on an index: it goes.
} StepKind;

// The loop goes on while `a condition b`.
typedef struct Test {
    Condition condition;
    Location *a, *b;
    Block *onward; // Of a branch.
} Test;

typedef struct Step {
    StepKind kind;
    Instruction *instruction;
    Test test;
} Step;

typedef struct Plan {
    Invariants invariants;
    VECTOR(Step) steps;
    Location *counter, *stride;
    const Block *counted; // The counter is within its bounds in the blocks that this dominates.
    uint32_t gain;        // How many checks and loads each round is spared.
    bool needs_bounds;
    // The rest serves while the plan is carried out.
    Block *block, *slow;
    Location *ends[2]; // Of the counter, as I8.
} Plan;

static bool check_test(Function *function, const Instruction *check, Test *test) {
    Location *const *sources = check->sources;
    switch (check->op) {
    case OP_CHECK_NULL:
    case OP_CHECK_DIVISOR:
        *test = (Test){CONDITION_NE, sources[0], new_zero(function, sources[0]->storage), NULL};
        return true;
    case OP_CHECK_QUOTIENT:
        *test = (Test){CONDITION_NE, sources[1], new_integer(function, sources[1]->storage, -1), NULL};
        return true;
    case OP_CHECK_BOUNDS: *test = (Test){CONDITION_ULT, sources[0], sources[1], NULL}; return true;
    case OP_CHECK_OVERFLOW: *test = (Test){check->condition, sources[0], sources[1], NULL}; return true;
    default: return false;
    }
}

static bool is_side_way(const Plan *plan, const Block *block) {
    const Loops *loops = plan->invariants.loops;
    return loops->is_cold[block->id] || !loop_contains(loops->graph, plan->invariants.shape.loop, block);
}

static bool branch_test(const Plan *plan, const Instruction *branch, Test *test) {
    Block *const *successors = branch->block->successors.items;
    if (branch->op != OP_BRANCH || is_side_way(plan, successors[0]) == is_side_way(plan, successors[1])) return false;
    bool is_inverted = is_side_way(plan, successors[0]);
    bool of_floats = storage_is_float(branch->sources[0]->storage);
    Condition condition = is_inverted ? condition_negated(branch->condition, of_floats) : branch->condition;
    *test = (Test){condition, branch->sources[0], branch->sources[1], successors[is_inverted]};
    if (is_invariant(&plan->invariants, test->a))
        *test = (Test){condition_swapped(condition), test->b, test->a, test->onward};
    return true;
}

static bool is_positive(const Location *value) { return value->kind == LOCATION_INTEGER && value->integer > 0; }
static bool divides(Opcode op) { return op == OP_SHR || op == OP_USHR || op == OP_DIV || op == OP_UDIV; }

// Whether the value only rises or only falls with the counter. The counter must appear once, and at most one product
// may make the value large.
static bool is_monotonic(const Plan *plan, const Location *value, int depth, bool may_multiply) {
    if (value == plan->counter) return true;
    const Instruction *definition = value_definition(&plan->invariants.loops->values, value);
    if (!depth || !definition || definition->source_count != 2 || is_invariant(&plan->invariants, value)) return false;
    Opcode op = definition->op;
    Location *const *sources = definition->sources;
    if (divides(op) || op == OP_SHL) {
        bool is_shift = op != OP_DIV && op != OP_UDIV;
        if (!is_positive(sources[1]) || (is_shift && sources[1]->integer > 16) || (op == OP_SHL && !may_multiply))
            return false;
        return is_monotonic(plan, sources[0], depth - 1, op != OP_SHL && may_multiply);
    }
    if (op != OP_ADD && op != OP_SUB && !(op == OP_MUL && may_multiply)) return false;
    bool is_first_fixed = is_invariant(&plan->invariants, sources[0]);
    // What is multiplied must fit 32 bits, for the product to fit 64.
    return is_invariant(&plan->invariants, sources[!is_first_fixed]) &&
           is_monotonic(plan, sources[is_first_fixed], op == OP_MUL ? 0 : depth - 1, may_multiply);
}

static bool adopt_counter(Plan *plan, Test test) {
    const Loops *loops = plan->invariants.loops;
    Location *stride = test.a->storage == STORAGE_I4 ? counter_step(loops, &plan->invariants.shape, test.a) : NULL;
    if (plan->counter || !stride || !test.onward || graph_node(loops->graph, test.onward)->predecessors.count != 1)
        return false;
    bool rises = test.condition == CONDITION_LT || test.condition == CONDITION_LE || test.condition == CONDITION_ULT;
    bool falls = test.condition == CONDITION_GT || test.condition == CONDITION_GE;
    if (stride->kind == LOCATION_INTEGER ? (stride->integer > 0 ? !rises : !falls) : !rises && !falls) return false;
    plan->counter = test.a;
    plan->stride = stride;
    plan->counted = test.onward;
    return true;
}

static void add_step(Plan *plan, StepKind kind, Instruction *instruction, Test test) {
    PUSH(plan->invariants.loops->scratch, &plan->steps, (Step){kind, instruction, test});
    plan->gain += kind == TEST_BOTH_ENDS || (kind == TEST_ONCE && instruction->op != OP_CHECK_NULL) ||
                  (kind == MOVE_OUT && instruction_is_load(instruction));
    plan->needs_bounds |= kind == TEST_BOTH_ENDS;
}

// Returns whether the test is sure to pass in the first round. Where the program's own logic comes before a check,
// that check may well be one that would fail, and the slow copy would always run.
static bool plan_test(Plan *plan, Instruction *instruction, Test test, bool runs_each_round) {
    Invariants *invariants = &plan->invariants;
    const Loops *loops = invariants->loops;
    if (!is_invariant(invariants, test.b)) return false;
    Block *const *successors = instruction->block->successors.items;
    bool throws = !test.onward || loops->is_cold[successors[successors[0] == test.onward]->id];
    bool is_counted = plan->counter && block_dominates(loops->graph, plan->counted, instruction->block);
    if (is_invariant(invariants, test.a)) {
        if (!runs_each_round && instruction->op != OP_CHECK_NULL) return false;
        add_step(plan, TEST_ONCE, instruction, test);
        if (instruction->op == OP_CHECK_NULL) mark_not_null(invariants, test.a);
    } else if (throws && is_counted && test.condition == CONDITION_ULT && test.a->storage == STORAGE_I4 &&
               (runs_each_round || test.a == plan->counter) && is_monotonic(plan, test.a, DEEPEST_INDEX, true)) {
        add_step(plan, TEST_BOTH_ENDS, instruction, test);
    } else if (runs_each_round && !throws && adopt_counter(plan, test)) {
        add_step(plan, TEST_COUNTER, instruction, test);
    } else if (invariants->is_certain && !throws && initial_value(loops, &invariants->shape, test.a) != test.a) {
        add_step(plan, TEST_FIRST_ROUND, instruction, test);
    } else {
        return false;
    }
    return true;
}

// Returns the successor that the first round is sure to go to, or null.
static Block *plan_block(Plan *plan, Block *block) {
    Invariants *invariants = &plan->invariants;
    bool runs_each_round = block_dominates(invariants->loops->graph, block, invariants->shape.latch);
    Test test = {0};
    FOR_EACH_INSTRUCTION (instruction, block) {
        if (can_move_out(invariants, instruction)) {
            mark_moved(invariants, instruction);
            add_step(plan, MOVE_OUT, instruction, test);
        } else if (check_test(invariants->loops->function, instruction, &test) ||
                   branch_test(plan, instruction, &test)) {
            if (!plan_test(plan, instruction, test, runs_each_round)) invariants->is_certain = false;
        } else if (instruction->op != OP_JUMP &&
                   (instruction_effects(instruction) & (MAY_THROW | ENDS_BLOCK | IS_PINNED))) {
            invariants->is_certain = false;
        }
    }
    return !invariants->is_certain ? NULL : block->last->op == OP_JUMP ? block->successors.items[0] : test.onward;
}

static bool is_small_innermost(const Loops *loops, const Loop *loop) {
    uint32_t size = 0;
    FOR_EACH (block, &loop->blocks) {
        const Node *node = graph_node(loops->graph, block);
        if (node->loop != loop || node->is_handler_entry || block->handler != loop->header->handler) return false;
        FOR_EACH_INSTRUCTION (instruction, block) size++;
    }
    return size <= LARGEST_LOOP;
}

static Location *compute(const Plan *plan, const Instruction *like, Opcode op, Location *a, Location *b) {
    Function *function = plan->invariants.loops->function;
    return append_like(function, plan->block, like, op, new_local(function, STORAGE_I8, NULL), b ? 2 : 1,
                       (Location *[]){a, b})
        ->destination;
}

static Location *wide_integer(const Plan *plan, int64_t value) {
    return new_integer(plan->invariants.loops->function, STORAGE_I8, value);
}

static void require(Plan *plan, const Instruction *like, Condition condition, Location *a, Location *b) {
    Function *function = plan->invariants.loops->function;
    Block *next = function_add_block(function, plan->block->handler);
    append_like(function, plan->block, like, OP_BRANCH, NULL, 2, (Location *[]){a, b})->condition = condition;
    PUSH(&function->arena, &plan->block->successors, next);
    PUSH(&function->arena, &plan->block->successors, plan->slow);
    plan->block = next;
}

static Location *index_at(Plan *plan, const Instruction *like, Location *value, Location *counter) {
    if (value == plan->counter) return counter;
    if (!is_monotonic(plan, value, DEEPEST_INDEX, true)) return compute(plan, like, OP_EXTEND_I4, value, NULL);
    const Instruction *definition = value_definition(&plan->invariants.loops->values, value);
    Opcode op = definition->op;
    Location *a = index_at(plan, like, definition->sources[0], counter);
    // Sums and products agree with the 32-bit ones modulo 2^32. A quotient needs the number itself.
    if (divides(op)) require(plan, like, CONDITION_ULE, a, wide_integer(plan, INT32_MAX));
    bool is_shift = op == OP_SHL || op == OP_SHR || op == OP_USHR;
    return compute(plan, like, op, a,
                   is_shift ? definition->sources[1] : index_at(plan, like, definition->sources[1], counter));
}

static void bound_counter(Plan *plan, const Instruction *branch, Test test, Location *first) {
    Function *function = plan->invariants.loops->function;
    bool rises = test.condition != CONDITION_GT && test.condition != CONDITION_GE;
    bool is_strict = test.condition != CONDITION_LE && test.condition != CONDITION_GE;
    if (test.condition == CONDITION_ULT) require(plan, branch, CONDITION_GE, test.b, new_zero(function, STORAGE_I4));
    require(plan, branch, rises ? CONDITION_GT : CONDITION_LT, plan->stride, new_zero(function, STORAGE_I4));
    plan->ends[0] = compute(plan, branch, OP_EXTEND_I4, first, NULL);
    Location *limit = compute(plan, branch, OP_EXTEND_I4, test.b, NULL);
    plan->ends[1] = compute(plan, branch, OP_ADD, limit, wide_integer(plan, !is_strict ? 0 : rises ? -1 : 1));
    if (is_strict && location_is_integer(plan->stride, rises ? 1 : -1)) return;
    Location *beyond =
        compute(plan, branch, OP_ADD, plan->ends[1], compute(plan, branch, OP_EXTEND_I4, plan->stride, NULL));
    require(plan, branch, rises ? CONDITION_LE : CONDITION_GE, beyond,
            wide_integer(plan, rises ? INT32_MAX : INT32_MIN));
}

static void take_step(Plan *plan, Step step) {
    const Loops *loops = plan->invariants.loops;
    Instruction *instruction = step.instruction;
    Test test = step.test;
    if (step.kind == MOVE_OUT) {
        move_to_end(instruction, plan->block);
    } else if (step.kind == TEST_BOTH_ENDS) {
        Location *limit = compute(plan, instruction, OP_EXTEND_U4, test.b, NULL);
        if (instruction->op != OP_CHECK_BOUNDS)
            require(plan, instruction, CONDITION_ULE, limit, wide_integer(plan, INT32_MAX));
        for (int end = 0; end < 2; end++)
            require(plan, instruction, CONDITION_ULT, index_at(plan, instruction, test.a, plan->ends[end]), limit);
    } else {
        Location *first = step.kind == TEST_ONCE ? test.a : initial_value(loops, &plan->invariants.shape, test.a);
        require(plan, instruction, test.condition, first, test.b);
        if (step.kind == TEST_COUNTER && plan->needs_bounds) bound_counter(plan, instruction, test, first);
    }
}

static void carry_out(Plan *plan) {
    const Loops *loops = plan->invariants.loops;
    Function *function = loops->function;
    const Shape *shape = &plan->invariants.shape;
    Block *header = shape->loop->header;
    plan->slow = function_add_block(function, header->handler);
    plan->slow->is_cold = true;
    append_like(function, plan->slow, header->first, OP_JUMP, NULL, 0, NULL);
    Block *slow_header = copy_loop(loops, shape, plan->slow, true);
    PUSH(&function->arena, &plan->slow->successors, slow_header);
    plan->block = function_add_block(function, header->handler);
    block_redirect(shape->preheader, header, plan->block);
    FOR_EACH (step, &plan->steps) take_step(plan, step);
    append_like(function, plan->block, header->first, OP_JUMP, NULL, 0, NULL);
    PUSH(&function->arena, &plan->block->successors, header);
    block_rename_predecessor(header, shape->preheader, plan->block);
    FOR_EACH (step, &plan->steps) {
        if (step.kind != TEST_ONCE && step.kind != TEST_BOTH_ENDS) continue;
        if (step.test.onward)
            block_keep_successor(function, step.instruction->block, step.test.onward);
        else
            instruction_unlink(step.instruction);
    }
}

bool version_loops(Function *function, const PassContext *context) {
    Loops loops;
    if (context->level == OPTIMIZE_SIZE || method_keeps_small(function->method) ||
        !loops_find(&loops, function, context->scratch))
        return false;
    Aliases aliases = aliases_new(&loops.values);
    const Relations *relations = relations_new(&loops.values, loops.graph);
    VECTOR(Plan) plans = {0};
    FOR_EACH (loop, &loops.graph->loops) {
        Shape shape;
        if (!is_small_innermost(&loops, loop) || !loop_shape(&loops, loop, &shape)) continue;
        Plan plan = {.invariants = invariants_new(&loops, &aliases, relations, shape)};
        if (plan.invariants.has_call) continue;
        const Block *certain = loop->header;
        FOR_EACH (block, &loop->blocks) {
            if (loops.is_cold[block->id]) continue;
            plan.invariants.is_certain = block == certain;
            Block *next = plan_block(&plan, block);
            if (block == certain) certain = next;
        }
        if (plan.gain) PUSH(loops.scratch, &plans, plan);
    }
    for (uint32_t i = 0; i < plans.count; i++) carry_out(&plans.items[i]);
    if (plans.count) remove_unreachable_blocks(function, loops.scratch);
    return plans.count > 0;
}
