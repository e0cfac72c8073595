// if-convert: turns a branch round a little integer arithmetic into selects, which cannot be mispredicted. Needs: SSA.
//   before:  entry: branch gt a, b: more, join        after:  entry: most = select gt a, b, a, b
//            more:  jump join                                        jump join
//            join:  most = phi entry: b, more: a
// A branch stays if its result steers a later load or test, which could otherwise start before the condition is known.
#include "ir/graph.h"
#include "opt/analysis/cold.h"
#include "opt/analysis/values.h"
#include "opt/scalar/scalar-passes.h"

enum { MOST_ARM_INSTRUCTIONS = 2, MOST_SELECTS = 2, DEEPEST_STEERING = 3 };

static bool is_cheap(const Instruction *instruction) {
    switch (instruction->op) {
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
    case OP_NARROW:
        return instruction->destination->storage == STORAGE_I4 || instruction->destination->storage == STORAGE_I8;
    default: return false;
    }
}

// A test of a low bit is mostly a toss of a coin, so a little more work is still cheaper than the branch.
static bool tests_bit(const Instruction *branch) {
    const Instruction *mask = branch->previous;
    return mask && mask->op == OP_AND && mask->destination == branch->sources[0] &&
           location_is_integer(mask->sources[1], 1);
}

static bool is_fairly_cheap(const Instruction *instruction) {
    if ((instruction->op != OP_MUL && instruction->op != OP_DIV) || instruction->sources[1]->kind != LOCATION_INTEGER)
        return false;
    return instruction->op == OP_MUL || instruction->sources[1]->integer == 2;
}

static bool is_arm(const Graph *graph, const Block *block, bool is_toss) {
    if (graph_node(graph, block)->predecessors.count != 1 || block->last->op != OP_JUMP) return false;
    uint32_t count = 0;
    for (const Instruction *instruction = block->first; instruction != block->last; instruction = instruction->next)
        if (++count > MOST_ARM_INSTRUCTIONS || !(is_cheap(instruction) || (is_toss && is_fairly_cheap(instruction))))
            return false;
    return true;
}

static void mark_steering(const Values *values, bool *steers, const Location *value, int depth) {
    if (!value || value->kind != LOCATION_LOCAL || steers[value->id]) return;
    steers[value->id] = true;
    const Instruction *definition = value_definition(values, value);
    if (!depth || !definition || (definition->op != OP_PHI && !is_cheap(definition))) return;
    for (uint32_t i = 0; i < definition->source_count; i++)
        mark_steering(values, steers, definition->sources[i], depth - 1);
}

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
} Diamond;

static bool find_diamond(const Graph *graph, Block *top, Diamond *diamond) {
    if (top->last->op != OP_BRANCH) return false;
    Block *joins[2];
    for (int i = 0; i < 2; i++) {
        Block *successor = top->successors.items[i];
        bool has_arm = is_arm(graph, successor, tests_bit(top->last));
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
    return count > 0;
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

bool convert_ifs(Function *function, const PassContext *context) {
    if (function->blocks.count < 3 || function->has_memory_operands) return false;
    const Graph *graph = graph_new(function, context->scratch);
    const bool *steers = NULL;
    const bool *is_cold = NULL;
    bool has_changed = false;
    FOR_EACH (block, &graph->order) {
        Diamond diamond;
        if (!find_diamond(graph, block, &diamond)) continue;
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
