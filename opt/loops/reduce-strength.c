// reduce-strength: a value that an innermost loop computes from a counter, by several additions or a multiplication,
// becomes a counter of its own. Arithmetic wraps alike in both forms. Needs: SSA, shape-loops.
//   before:  loop: k = phi way: 0, loop: next          after:  loop: k = phi way: 0, loop: next
//                  row = mul k, width                                at = phi way: column, loop: below
//                  at = add row, column                              below = add at, width
#include "ir/graph.h"
#include "opt/loops/invariants.h"
#include "opt/loops/loop-passes.h"

enum { MOST_NEW_COUNTERS = 4, LONGEST_CHAIN = 6 };

// A sum, difference or product of an invariant and either a counter or another Linear.
typedef struct Linear {
    Instruction *definition;
    const struct Linear *source; // Null if it is made from the counter itself.
    uint32_t side;               // Which of its sources varies.
    uint32_t depth;
    uint32_t cost;             // Of its own instruction, and of those that nothing else uses.
    uint32_t linear_use_count; // How often other Linears use it.
} Linear;

typedef struct Reducer {
    Loops loops;
    Shape shape;
    uint32_t *use_counts;
    uint32_t variable_count; // Those that the pass adds are not tracked.
} Reducer;

typedef struct Progression {
    Location *start, *step;
} Progression;

static bool is_plain_integer(const Location *value) {
    return value->storage == STORAGE_I4 || value->storage == STORAGE_I8;
}

// Adding a constant is mostly free, as part of an address or a lea.
static uint32_t cost_of(const Instruction *instruction) {
    bool has_constant = instruction->sources[1]->kind == LOCATION_INTEGER;
    if (instruction->op == OP_MUL) return has_constant ? 1 : 2;
    return instruction->op == OP_SHL || !has_constant;
}

static Linear *as_linear(const Reducer *reducer, const Map *linears, Instruction *instruction) {
    Opcode op = instruction->op;
    if ((op != OP_ADD && op != OP_SUB && op != OP_MUL && op != OP_SHL) || !is_plain_integer(instruction->destination))
        return NULL;
    for (uint32_t i = 0; i < 2; i++) {
        const Location *source = instruction->sources[i];
        if (!is_plain_integer(source) || (location_is_variable(source) && source->id >= reducer->variable_count))
            return NULL;
    }
    uint32_t side = is_from_outside(&reducer->loops, reducer->shape.loop, instruction->sources[0]);
    const Location *varying = instruction->sources[side];
    if (varying->kind != LOCATION_LOCAL || (op == OP_SHL && side) ||
        !is_from_outside(&reducer->loops, reducer->shape.loop, instruction->sources[!side]))
        return NULL;
    Linear *source = map_get(linears, varying->id);
    if (source ? source->depth == LONGEST_CHAIN : !counter_step(&reducer->loops, &reducer->shape, varying)) return NULL;
    Linear linear = {instruction, source, side, source ? source->depth + 1 : 1, cost_of(instruction), 0};
    if (source) source->linear_use_count++;
    if (source && reducer->use_counts[varying->id] == 1) linear.cost += source->cost;
    return arena_copy(reducer->loops.scratch, &linear, sizeof linear);
}

static Location *compute_at_end(Reducer *reducer, Block *block, Opcode op, Location *a, Location *b) {
    return values_emit(&reducer->loops.values, block->last, op, a->storage, a, b);
}

static Progression progression_of(Reducer *reducer, const Linear *linear) {
    const Instruction *definition = linear->definition;
    Block *preheader = reducer->shape.preheader;
    Location *varying = definition->sources[linear->side];
    Location *fixed = definition->sources[!linear->side];
    Progression result = linear->source ? progression_of(reducer, linear->source)
                                        : (Progression){initial_value(&reducer->loops, &reducer->shape, varying),
                                                        counter_step(&reducer->loops, &reducer->shape, varying)};
    result.start = linear->side ? compute_at_end(reducer, preheader, definition->op, fixed, result.start)
                                : compute_at_end(reducer, preheader, definition->op, result.start, fixed);
    if (definition->op == OP_MUL || definition->op == OP_SHL)
        result.step = compute_at_end(reducer, preheader, definition->op, result.step, fixed);
    if (definition->op == OP_SUB && linear->side)
        result.step = compute_at_end(reducer, preheader, OP_NEG, result.step, NULL);
    return result;
}

static void make_counter(Reducer *reducer, const Linear *linear, Progression progression) {
    Function *function = reducer->loops.function;
    Instruction *phi = linear->definition;
    Location *next = compute_at_end(reducer, reducer->shape.latch, OP_ADD, phi->destination, progression.step);
    instruction_unlink(phi);
    instruction_become(function, phi, OP_PHI, NULL, NULL);
    phi_add_source(function, phi, reducer->shape.preheader, progression.start);
    phi_add_source(function, phi, reducer->shape.latch, next);
    instruction_insert_before(reducer->shape.loop->header->first, phi);
}

static bool calls_or_nests(const Loops *loops, const Loop *loop) {
    FOR_EACH (block, &loop->blocks) {
        if (graph_node(loops->graph, block)->loop != loop) return true;
        FOR_EACH_INSTRUCTION (instruction, block)
            if (!loops->is_cold[block->id] && (opcode_effects(instruction->op) & WRITES_MEMORY)) return true;
    }
    return false;
}

static bool reduce_loop(Reducer *reducer) {
    const Loops *loops = &reducer->loops;
    Map by_variable = {0};
    VECTOR(const Linear *) linears = {0};
    FOR_EACH (block, &reducer->shape.loop->blocks) {
        if (!block_dominates(loops->graph, block, reducer->shape.latch)) continue;
        FOR_EACH_INSTRUCTION (instruction, block) {
            Linear *linear = as_linear(reducer, &by_variable, instruction);
            if (!linear) continue;
            map_put(loops->scratch, &by_variable, instruction->destination->id, linear);
            PUSH(loops->scratch, &linears, linear);
        }
    }
    const Linear *chosen[MOST_NEW_COUNTERS];
    Progression progressions[MOST_NEW_COUNTERS];
    uint32_t count = 0;
    FOR_EACH (linear, &linears) {
        bool has_other_use = reducer->use_counts[linear->definition->destination->id] > linear->linear_use_count;
        if (linear->cost < 2 || !has_other_use || count == MOST_NEW_COUNTERS) continue;
        progressions[count] = progression_of(reducer, linear);
        chosen[count++] = linear;
    }
    for (uint32_t i = 0; i < count; i++) make_counter(reducer, chosen[i], progressions[i]);
    return count > 0;
}

bool reduce_strength(Function *function, const PassContext *context) {
    Reducer reducer = {.variable_count = function->variable_count};
    if (context->level == OPTIMIZE_SIZE || !loops_find(&reducer.loops, function, context->scratch)) return false;
    reducer.use_counts = count_uses(function, context->scratch);
    bool has_changed = false;
    FOR_EACH (loop, &reducer.loops.graph->loops)
        if (!calls_or_nests(&reducer.loops, loop) && loop_shape(&reducer.loops, loop, &reducer.shape))
            has_changed |= reduce_loop(&reducer);
    return has_changed;
}
