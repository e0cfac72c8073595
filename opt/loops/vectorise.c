// vectorise: puts a loop before an innermost loop that does 4 to 32 of its rounds at once. Needs: SSA, shape-loops,
// x86-64-v3. Leaves the function for ssa.
//   before:  loop:  i = phi way: 0, body: next       after:  way:   branch uge n, 8: wide, loop
//                   branch lt i, n: body, done               wide:  v = vpaddd [a+k*4]:v32, v32(0x100000001)
//            body:  a[i] = add a[i], 1                              [a+k*4]:v32 = v;  k = add k, 8 ...
//                                                            loop:  i = phi ...: k, body: next
// The scalar loop stays, and carries on where the vector loop stops. So the vector loop need only be right about the
// rounds that it does take. Guards before it count the rounds in which no check fails and no exit is taken, and test
// that its accesses are far enough apart. Floats are added in their order, one lane after the other. The class
// library's loops are left alone.
#include "opt/loops/loop-passes.h"
#include "opt/loops/vectoriser.h"

enum { LARGEST_LOOP = 120, VECTOR_SIZE = 32 };

static bool is_inside(const Vectoriser *vectoriser, const Block *block) {
    return loop_contains(vectoriser->loops->graph, vectoriser->shape.loop, block);
}

// Finding what the loop carries from round to round.

static Carried *owner_of(const Vectoriser *vectoriser, const Location *value) {
    return location_is_variable(value) ? map_get(&vectoriser->owners, value->id) : NULL;
}

// Whether each lane can keep a total of its own, for the totals to be combined at the end. Bit N of `uses` says that
// source N depends on the accumulator.
static bool accumulates_apart(Carried *accumulator, const Instruction *instruction, uint32_t uses) {
    static const VectorOperation operations[] = {[OP_ADD] = VECTOR_ADD,
                                                 [OP_SUB] = VECTOR_ADD,
                                                 [OP_AND] = VECTOR_AND,
                                                 [OP_OR] = VECTOR_OR,
                                                 [OP_XOR] = VECTOR_XOR};
    Opcode op = instruction->op;
    if (op == OP_PHI) return uses + 1 == (uint64_t)1 << instruction->source_count;
    if (op == OP_SELECT && uses == 0xc) return true;
    VectorOperation operation = VECTOR_OPERATION_COUNT;
    bool is_unsigned = false;
    if (op == OP_SELECT && __builtin_popcount(uses) == 2) {
        operation = extreme_chosen_by(instruction);
        is_unsigned = instruction->condition >= CONDITION_ULT;
    } else if (op == OP_ADD || op == OP_AND || op == OP_OR || op == OP_XOR ? uses != 3 : op == OP_SUB && uses == 1) {
        operation = operations[op];
    }
    if (accumulator->operation == VECTOR_OPERATION_COUNT) {
        accumulator->operation = operation;
        accumulator->is_unsigned = is_unsigned;
    }
    return operation != VECTOR_OPERATION_COUNT && operation == accumulator->operation &&
           is_unsigned == accumulator->is_unsigned;
}

static void follow_accumulators(Vectoriser *vectoriser, Instruction *instruction) {
    Carried *accumulator = NULL;
    FOR_EACH_USE (use, instruction) {
        Carried *owner = owner_of(vectoriser, *use);
        if (owner && accumulator && owner != accumulator) refuse(vectoriser);
        if (owner) accumulator = owner;
    }
    if (!accumulator) return;
    if (!instruction->destination || instruction_effects(instruction) & ~(COMMUTES | IS_GUARDED) ||
        instruction->op == OP_MOVE || instruction->source_count > MOST_RESULTS) {
        refuse(vectoriser);
        return;
    }
    uint32_t uses = 0;
    for (uint32_t i = 0; i < instruction->source_count; i++)
        uses |= (uint32_t)(owner_of(vectoriser, instruction->sources[i]) != NULL) << i;
    accumulator->is_serial |= !accumulates_apart(accumulator, instruction, uses);
    map_put(vectoriser->loops->scratch, &vectoriser->owners, instruction->destination->id, accumulator);
}

static void add_counter(Vectoriser *vectoriser, Carried *counter, Location *start) {
    Arena *scratch = vectoriser->loops->scratch;
    const Location *value = counter->phi->destination;
    counter->current = BUILD(&vectoriser->setup, OP_MOVE, value->storage, start);
    map_put(scratch, &vectoriser->at_start, value->id, start);
    map_put(scratch, &vectoriser->at_second, value->id,
            BUILD(&vectoriser->setup, OP_ADD, value->storage, start, counter->step));
    map_put(scratch, &vectoriser->at_first_lane, value->id, counter->current);
}

static bool is_idempotent(const Carried *accumulator) {
    return accumulator->operation != VECTOR_ADD && accumulator->operation != VECTOR_XOR;
}

static void add_accumulator(Vectoriser *vectoriser, Carried *accumulator, Location *start) {
    const VectorBuilder *setup = &vectoriser->setup;
    const Location *value = accumulator->phi->destination;
    if (owner_of(vectoriser, *phi_source(accumulator->phi, vectoriser->shape.latch)) != accumulator) refuse(vectoriser);
    accumulator->is_serial |= accumulator->operation == VECTOR_OPERATION_COUNT;
    if (!accumulator->is_serial) {
        if (vectoriser->int_size < 4) refuse(vectoriser);
        start = widen(vectoriser, is_idempotent(accumulator) ? start : new_zero(setup->function, value->storage));
    }
    accumulator->current = BUILD(setup, OP_MOVE, start->storage, start);
    if (!accumulator->is_serial)
        map_put(vectoriser->loops->scratch, &vectoriser->widened, value->id, accumulator->current);
}

static void find_carried(Vectoriser *vectoriser) {
    const Loops *loops = vectoriser->loops;
    const Loop *loop = vectoriser->shape.loop;
    for (Instruction *phi = loop->header->first; phi->op == OP_PHI; phi = phi->next) {
        Carried *carried = NEW(loops->scratch, Carried);
        bool is_float = storage_is_float(phi->destination->storage);
        *carried = (Carried){phi, is_float ? NULL : counter_step(loops, &vectoriser->shape, phi->destination),
                             VECTOR_OPERATION_COUNT, .is_serial = is_float};
        if (!carried->step) map_put(loops->scratch, &vectoriser->owners, phi->destination->id, carried);
        PUSH(loops->scratch, &vectoriser->carried, carried);
    }
    FOR_EACH (block, &loop->blocks)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (block != loop->header || instruction->op != OP_PHI) follow_accumulators(vectoriser, instruction);
    FOR_EACH (carried, &vectoriser->carried) {
        Location *start = initial_value(loops, &vectoriser->shape, carried->phi->destination);
        carried->resumed = BUILD(&vectoriser->guard, OP_MOVE, carried->phi->destination->storage, start);
        (carried->step ? add_counter : add_accumulator)(vectoriser, carried, start);
    }
}

// Building the vector loop.

static void take_instruction(Vectoriser *vectoriser, const Instruction *instruction) {
    Location *const *sources = instruction->sources;
    Function *function = vectoriser->loops->function;
    Block *const *successors = instruction->block->successors.items;
    switch (instruction->op) {
    case OP_JUMP: return;
    case OP_BRANCH:
        if (!is_inside(vectoriser, successors[1]))
            limit_rounds(vectoriser, instruction->condition, sources[0], sources[1]);
        else if (!is_inside(vectoriser, successors[0]))
            limit_rounds(vectoriser, condition_negated(instruction->condition, storage_is_float(sources[0]->storage)),
                         sources[0], sources[1]);
        return;
    case OP_CHECK_NULL: limit_rounds(vectoriser, CONDITION_NE, sources[0], new_zero(function, STORAGE_I8)); return;
    case OP_CHECK_BOUNDS: limit_rounds(vectoriser, CONDITION_ULT, sources[0], sources[1]); return;
    default: break;
    }
    if (instruction_is_load(instruction))
        widen_load(vectoriser, instruction);
    else if (instruction->op == OP_MOVE && instruction_stored(instruction) && location_is_value(sources[0]))
        widen_store(vectoriser, instruction);
    else if (instruction_effects(instruction) & ~(COMMUTES | IS_GUARDED))
        refuse(vectoriser);
}

static void assign(const VectorBuilder *builder, Location *variable, Location *value) {
    BUILD(builder, OP_MOVE, STORAGE_VOID, value);
    builder->block->last->destination = variable;
}

// The value as a serial accumulator needs it in one lane. `copies` has that accumulator's own values there.
static Location *value_in_lane(Vectoriser *vectoriser, Map *copies, Location *value, uint32_t lane) {
    if (is_fixed(vectoriser, value) || vectoriser->has_refused) return value;
    if (!owner_of(vectoriser, value))
        return build_lane(&vectoriser->body, lane_for(vectoriser, value->storage), widen(vectoriser, value), lane);
    Location *copy = map_get(copies, value->id);
    if (copy) return copy;
    const Instruction *definition = value_definition(&vectoriser->loops->values, value);
    if (definition->op == OP_PHI || !runs_each_round(vectoriser, definition->block) || vectoriser->int_size < 4)
        refuse(vectoriser);
    Location *sources[MOST_RESULTS];
    for (uint32_t i = 0; i < definition->source_count; i++)
        sources[i] = value_in_lane(vectoriser, copies, definition->sources[i], lane);
    copy = build_instruction(&vectoriser->body, definition->op, value->storage, definition->source_count, sources);
    Instruction *made = vectoriser->body.block->last;
    made->condition = definition->condition;
    made->type = definition->type;
    made->method = definition->method;
    map_put(vectoriser->loops->scratch, copies, value->id, copy);
    return copy;
}

static Location *accumulate(Vectoriser *vectoriser, const Carried *accumulator) {
    Location *next = *phi_source(accumulator->phi, vectoriser->shape.latch);
    if (!accumulator->is_serial) return widen(vectoriser, next);
    Location *value = accumulator->current;
    for (uint32_t lane = 0; lane < vectoriser->lane_count; lane++) {
        Map copies = {0};
        map_put(vectoriser->loops->scratch, &copies, accumulator->phi->destination->id, value);
        value = value_in_lane(vectoriser, &copies, next, lane);
    }
    return value;
}

static void advance_counter(Vectoriser *vectoriser, const Carried *counter) {
    const VectorBuilder *body = &vectoriser->body;
    Storage storage = counter->step->storage;
    Location *gain = BUILD(&vectoriser->setup, OP_MUL, storage, counter->step,
                           new_integer(body->function, storage, vectoriser->lane_count));
    assign(body, counter->current, BUILD(body, OP_ADD, counter->current->storage, counter->current, gain));
    if (!counter->lanes) return;
    Lane lane = lane_for(vectoriser, storage);
    Location *gains = build_broadcast(&vectoriser->setup, counter->lanes->storage, lane, gain);
    assign(body, counter->lanes, build_operation(body, VECTOR_ADD, lane, counter->lanes, gains));
}

static void advance(Vectoriser *vectoriser) {
    FOR_EACH (carried, &vectoriser->carried)
        if (!carried->step) assign(&vectoriser->body, carried->current, accumulate(vectoriser, carried));
    FOR_EACH (carried, &vectoriser->carried)
        if (carried->step) advance_counter(vectoriser, carried);
}

// The counter whose value ends the vector loop. Its step is so small that it cannot wrap round to its last value early.
static const Carried *find_leading_counter(const Vectoriser *vectoriser) {
    FOR_EACH (carried, &vectoriser->carried) {
        const Location *step = carried->step;
        if (step && step->kind == LOCATION_INTEGER && step->integer > 0 &&
            step->integer <= (step->storage == STORAGE_I4 ? 2 : INT32_MAX))
            return carried;
    }
    return NULL;
}

static Location *final_value(const VectorBuilder *finish, const Carried *carried) {
    if (carried->step || carried->is_serial) return carried->current;
    Storage storage = carried->resumed->storage;
    Location *total = build_reduction(finish, carried->operation,
                                      integer_lane(storage_size(storage), carried->is_unsigned), carried->current);
    return is_idempotent(carried)
               ? total
               : BUILD(finish, carried->operation == VECTOR_ADD ? OP_ADD : OP_XOR, storage, carried->resumed, total);
}

static void jump(const VectorBuilder *builder, Block *to) {
    BUILD(builder, OP_JUMP, STORAGE_VOID, NULL);
    PUSH(&builder->function->arena, &builder->block->successors, to);
}

static void close_loop(Vectoriser *vectoriser, const Carried *counter) {
    const VectorBuilder *setup = &vectoriser->setup;
    Function *function = setup->function;
    Storage storage = counter->step->storage;
    Location *rounds = BUILD(setup, OP_AND, STORAGE_I8, vectoriser->count,
                             new_integer(function, STORAGE_I8, -(int64_t)vectoriser->lane_count));
    if (storage == STORAGE_I4) rounds = BUILD(setup, OP_NARROW, STORAGE_I4, rounds);
    Location *end = BUILD(setup, OP_ADD, counter->current->storage, counter->current,
                          BUILD(setup, OP_MUL, storage, rounds, counter->step));
    Block *body = vectoriser->body.block;
    VectorBuilder finish = *setup;
    finish.block = function_add_block(function, body->handler);
    jump(&vectoriser->guard, setup->block);
    jump(setup, body);
    BUILD(&vectoriser->body, OP_BRANCH, STORAGE_VOID, counter->current, end);
    body->last->condition = CONDITION_NE;
    PUSH(&function->arena, &body->successors, body);
    PUSH(&function->arena, &body->successors, finish.block);
    FOR_EACH (carried, &vectoriser->carried) assign(&finish, carried->resumed, final_value(&finish, carried));
    jump(&finish, vectoriser->resume);
    finish.block = vectoriser->resume;
    jump(&finish, vectoriser->shape.loop->header);
}

// Choosing loops.

static uint32_t cost_of(const Block *block) {
    enum { DIVISION = 8, BRANCH = 2 };
    uint32_t cost = 0;
    FOR_EACH_INSTRUCTION (instruction, block) {
        Opcode op = instruction->op;
        VectorOperation operation = op >= FIRST_VECTOR_OPCODE ? vector_opcode(op).operation : VECTOR_ADD;
        bool is_division = (op >= OP_DIV && op <= OP_UREM) || op == OP_SQRT || operation == VECTOR_DIVIDE ||
                           operation == VECTOR_SQRT || operation == VECTOR_MASK_STORE;
        if (op != OP_PHI && op != OP_JUMP && op != OP_EXTEND_U4 && !instruction_is_copy(instruction))
            cost += is_division ? DIVISION : op == OP_BRANCH ? BRANCH : 1;
    }
    return cost;
}

static bool pays(const Vectoriser *vectoriser) {
    uint32_t scalar_cost = 0;
    FOR_EACH (block, &vectoriser->shape.loop->blocks) scalar_cost += cost_of(block);
    bool has_serial = false;
    FOR_EACH (carried, &vectoriser->carried) has_serial |= !carried->step && carried->is_serial;
    // A serial accumulator sets the pace of a short loop either way.
    uint32_t tenths = has_serial ? 22 : 14;
    return cost_of(vectoriser->body.block) * tenths <= scalar_cost * vectoriser->lane_count * 10;
}

static bool attempt(Vectoriser *vectoriser) {
    Function *function = vectoriser->loops->function;
    const Block *header = vectoriser->shape.loop->header;
    VectorBuilder *builders[] = {&vectoriser->guard, &vectoriser->setup, &vectoriser->body};
    for (size_t i = 0; i < COUNT_OF(builders); i++)
        *builders[i] = (VectorBuilder){function, function_add_block(function, header->handler),
                                       header->last->cil_offset, header->last->site};
    vectoriser->entry = vectoriser->guard.block;
    vectoriser->resume = function_add_block(function, header->handler);
    find_carried(vectoriser);
    FOR_EACH (block, &vectoriser->shape.loop->blocks)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (!vectoriser->has_refused) take_instruction(vectoriser, instruction);
    const Carried *counter = find_leading_counter(vectoriser);
    if (vectoriser->has_refused || !counter || !vectoriser->count) return false;
    advance(vectoriser);
    require(vectoriser, CONDITION_UGE, vectoriser->count, new_integer(function, STORAGE_I8, vectoriser->lane_count));
    guard_against_overlap(vectoriser);
    if (vectoriser->has_refused) return false;
    close_loop(vectoriser, counter);
    return pays(vectoriser);
}

// The size of the loop's widest access. Zero if the loop is not a small innermost one without inner cycles.
static uint32_t least_lane_size(const Loops *loops, const Loop *loop) {
    uint32_t size = 1;
    uint32_t count = 0;
    FOR_EACH (block, &loop->blocks) {
        const Node *node = graph_node(loops->graph, block);
        if (node->loop != loop || node->is_handler_entry || loops->is_cold[block->id]) return 0;
        FOR_EACH (predecessor, &node->predecessors)
            if (block != loop->header && graph_node(loops->graph, predecessor)->order >= node->order) return 0;
        FOR_EACH_INSTRUCTION (instruction, block) {
            const Location *memory =
                instruction_is_load(instruction) ? instruction->sources[0] : instruction_stored(instruction);
            if (memory && location_size(memory) > size) size = location_size(memory);
            if (++count > LARGEST_LOOP) return 0;
        }
    }
    return size;
}

// The narrowest lanes that work give the most rounds at once.
static Vectoriser *plan_loop(Loops *loops, const Aliases *aliases, const Loop *loop) {
    Function *function = loops->function;
    Shape shape;
    if (!loop_shape(loops, loop, &shape)) return NULL;
    Vectoriser *vectoriser = NEW(loops->scratch, Vectoriser);
    for (uint32_t size = least_lane_size(loops, loop); size && size <= sizeof(int64_t) && !(size & (size - 1));
         size *= 2) {
        *vectoriser =
            (Vectoriser){loops, aliases, shape, VECTOR_SIZE / size, .int_size = size < 4 ? size : 4, .mask_size = size};
        uint32_t block_count = function->blocks.count;
        uint32_t block_id_limit = function->block_id_limit;
        uint32_t variable_count = function->variable_count;
        if (attempt(vectoriser)) return vectoriser;
        function->blocks.count = block_count;
        function->block_id_limit = block_id_limit;
        function->variable_count = variable_count;
    }
    return NULL;
}

bool vectorise_loops(Function *function, const PassContext *context) {
    Loops loops;
    if (context->level == OPTIMIZE_SIZE || !program_target(function->program).has_vectors ||
        method_keeps_small(function->method) || !loops_find(&loops, function, context->scratch))
        return false;
    Aliases aliases = aliases_new(&loops.values);
    VECTOR(Vectoriser *) plans = {0};
    FOR_EACH (loop, &loops.graph->loops) {
        Vectoriser *plan = plan_loop(&loops, &aliases, loop);
        if (plan) PUSH(loops.scratch, &plans, plan);
    }
    FOR_EACH (plan, &plans) {
        Block *header = plan->shape.loop->header;
        FOR_EACH (carried, &plan->carried) *phi_source(carried->phi, plan->shape.preheader) = carried->resumed;
        block_rename_predecessor(header, plan->shape.preheader, plan->resume);
        block_redirect(plan->shape.preheader, header, plan->entry);
        function->is_ssa = false;
    }
    return plans.count > 0;
}
