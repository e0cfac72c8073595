// if-convert: turns a branch round a little integer arithmetic into selects, which cannot be mispredicted. Needs: SSA.
//   before:  entry: branch gt a, b: more, join        after:  entry: most = select gt a, b, a, b
//            more:  jump join                                        jump join
//            join:  most = phi entry: b, more: a
//
// Afterwards both arms always run, and the result waits for the slower. Nothing tells how well a branch will be
// predicted, so the work must be small enough to lose little on one that is: an arm may take as long as one
// multiplication, and all the work together about a third of what a misprediction costs. A branch stays if its result
// steers a later load or switch, which could otherwise start before the condition is known.
#include "ir/cold.h"
#include "ir/graph.h"
#include "ir/weights.h"
#include "opt/analysis/values.h"
#include "opt/scalar/scalar-passes.h"

// Costs are in cycles, roughly.
enum { SIMPLE_COST = 1, MULTIPLY_COST = 3, MOST_ARM_COST = 3, MOST_TOTAL_COST = 6, TOO_COSTLY = MOST_TOTAL_COST + 1 };
enum { MOST_SELECTS = 2, DEEPEST_STEERING = 3 };

typedef struct Converter {
    const Graph *graph;
    OptimizationLevel level;
} Converter;

static bool is_power_of_two(int64_t value) { return value > 0 && !(value & (value - 1)); }

static bool is_simple(Opcode op) {
    switch (op) {
    case OP_ADD:
    case OP_SUB:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_NEG:
    case OP_NOT:
    case OP_SHL:
    case OP_SHR:
    case OP_USHR:
    case OP_EXTEND_I4:
    case OP_EXTEND_U4:
    case OP_NARROW: return true;
    default: return false;
    }
}

// A factor of one more than a small power of two takes one addition with a scaled operand.
static uint32_t multiplication_cost(const Location *factor) {
    enum { LARGEST_SCALE = 8 };
    bool is_small = factor->kind == LOCATION_INTEGER && factor->integer > 1 && factor->integer <= LARGEST_SCALE + 1;
    return is_small && is_power_of_two(factor->integer - 1) ? SIMPLE_COST : MULTIPLY_COST;
}

// `divide` turns a division by a power of two into a shift, except at -Os. A signed one first needs a bias, which takes
// two more instructions. Such a division cannot trap, so it is safe on either path.
static uint32_t division_cost(const Converter *converter, const Instruction *division) {
    const Location *divisor = division->sources[1];
    if (converter->level == OPTIMIZE_SIZE || divisor->kind != LOCATION_INTEGER || !is_power_of_two(divisor->integer))
        return TOO_COSTLY;
    return division->op == OP_UDIV ? SIMPLE_COST : 3 * SIMPLE_COST;
}

// What it costs to run the instruction where it is not needed. One that may fault or has an effect is TOO_COSTLY.
static uint32_t instruction_cost(const Converter *converter, const Instruction *instruction) {
    const Location *result = instruction->destination;
    if (!result || (result->storage != STORAGE_I4 && result->storage != STORAGE_I8)) return TOO_COSTLY;
    if (instruction->op == OP_MUL) return multiplication_cost(instruction->sources[1]);
    if (instruction->op == OP_DIV || instruction->op == OP_UDIV) return division_cost(converter, instruction);
    return is_simple(instruction->op) ? SIMPLE_COST : TOO_COSTLY;
}

// An arm is a block that only the branch leads to, and that ends with a jump. Any other block is TOO_COSTLY.
static uint32_t arm_cost(const Converter *converter, const Block *block) {
    if (graph_node(converter->graph, block)->predecessors.count != 1 || block->last->op != OP_JUMP) return TOO_COSTLY;
    uint32_t cost = 0;
    for (const Instruction *next = block->first; next != block->last && cost <= MOST_ARM_COST; next = next->next)
        cost += instruction_cost(converter, next);
    return cost;
}

static void mark_steering(const Values *values, bool *steers, const Location *value, int depth) {
    if (!value || value->kind != LOCATION_LOCAL || steers[value->id]) return;
    steers[value->id] = true;
    const Instruction *definition = value_definition(values, value);
    if (!depth || !definition) return;
    Storage storage = value->storage;
    bool is_arithmetic = is_simple(definition->op) && (storage == STORAGE_I4 || storage == STORAGE_I8);
    if (definition->op != OP_PHI && !is_arithmetic) return;
    for (uint32_t i = 0; i < definition->source_count; i++)
        mark_steering(values, steers, definition->sources[i], depth - 1);
}

// By variable id: whether the address of a load, or the number of a switch, is computed from it in a few steps.
static const bool *find_steering(Function *function, Arena *scratch) {
    Values values = values_new(function, scratch);
    bool *steers = NEW_ARRAY(scratch, bool, function->variable_count);
    FOR_EACH (block, &function->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            if (instruction->op == OP_SWITCH) mark_steering(&values, steers, instruction->sources[0], DEEPEST_STEERING);
            if (!instruction_is_load(instruction)) continue;
            mark_steering(&values, steers, instruction->sources[0]->base, DEEPEST_STEERING);
            mark_steering(&values, steers, instruction->sources[0]->index, DEEPEST_STEERING);
        }
    }
    return steers;
}

// `ways` are the two predecessors of the join: an arm, or the branch's own block.
typedef struct Diamond {
    Block *top, *ways[2], *join;
    uint32_t cost; // Of both arms.
} Diamond;

static bool find_diamond(const Converter *converter, Block *top, Diamond *diamond) {
    if (top->last->op != OP_BRANCH) return false;
    Block *joins[2];
    diamond->cost = 0;
    for (int i = 0; i < 2; i++) {
        Block *successor = top->successors.items[i];
        uint32_t cost = arm_cost(converter, successor);
        bool has_arm = cost <= MOST_ARM_COST;
        if (has_arm) diamond->cost += cost;
        diamond->ways[i] = has_arm ? successor : top;
        joins[i] = has_arm ? successor->successors.items[0] : successor;
    }
    diamond->top = top;
    diamond->join = joins[0];
    return joins[0] == joins[1] && diamond->ways[0] != diamond->ways[1] && joins[0]->first->op == OP_PHI;
}

static bool is_worth_it(const Diamond *diamond, const bool *steers) {
    uint32_t count = 0;
    for (Instruction *phi = diamond->join->first; phi->op == OP_PHI; phi = phi->next) {
        if (same_value(*phi_source(phi, diamond->ways[0]), *phi_source(phi, diamond->ways[1]))) continue;
        if (++count > MOST_SELECTS || storage_is_float(phi->destination->storage) || steers[phi->destination->id])
            return false;
    }
    return count > 0 && diamond->cost + count * SIMPLE_COST <= MOST_TOTAL_COST;
}

static void convert(Function *function, const Diamond *diamond) {
    Block *top = diamond->top;
    Instruction *branch = top->last;
    for (int i = 0; i < 2; i++)
        while (diamond->ways[i] != top && diamond->ways[i]->first->op != OP_JUMP)
            move_to_end(diamond->ways[i]->first, top);
    for (Instruction *phi = diamond->join->first; phi->op == OP_PHI; phi = phi->next) {
        Location *sources[] = {branch->sources[0], branch->sources[1], *phi_source(phi, diamond->ways[0]),
                               *phi_source(phi, diamond->ways[1])};
        Location *value = sources[2];
        if (!same_value(sources[2], sources[3])) {
            value = new_local(function, phi->destination->storage, NULL);
            Instruction *select = instruction_new(function, OP_SELECT, value, COUNT_OF(sources), sources);
            select->condition = branch->condition;
            instruction_insert_before(branch, select);
        }
        if (phi_source(phi, top))
            *phi_source(phi, top) = value;
        else
            phi_add_source(function, phi, top, value);
    }
    instruction_become(function, branch, OP_JUMP, NULL, NULL);
    top->successors.items[0] = diamond->join;
    top->successors.count = 1;
}

// Such a branch costs less than doing the work of both ways.
static bool is_predictable(const Instruction *end) {
    static const double RARE_SHARE = 0.03;
    return has_odds(end) && (measured_share(end, 0) < RARE_SHARE || measured_share(end, 1) < RARE_SHARE);
}

bool convert_ifs(Function *function, const PassContext *context) {
    if (function->blocks.count < 3 || function->has_memory_operands) return false;
    const Graph *graph = graph_new(function, context->scratch);
    const Converter converter = {graph, context->level};
    const bool *steers = NULL;
    const bool *is_cold = NULL;
    bool has_changed = false;
    FOR_EACH (block, &graph->order) {
        Diamond diamond;
        if (is_predictable(block->last) || !find_diamond(&converter, block, &diamond)) continue;
        if (!steers) {
            steers = find_steering(function, context->scratch);
            is_cold = find_cold_blocks(function, graph, context->scratch);
        }
        if (is_cold[diamond.ways[0]->id] || is_cold[diamond.ways[1]->id] || !is_worth_it(&diamond, steers)) continue;
        convert(function, &diamond);
        has_changed = true;
    }
    if (has_changed) remove_unreachable_blocks(function, context->scratch);
    return has_changed;
}
