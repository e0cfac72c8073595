// ranges: removes the bounds checks, overflow checks and tests that the order of integers decides, and makes signed
// operations on numbers that cannot be negative unsigned, which is cheaper. Needs: SSA.
//   before:  loop: i = phi entry: 0, body: next      after:  loop: i = phi entry: 0, body: next
//                  branch lt i, n: body, done                      branch lt i, n: body, done
//            body: check_bounds i, n                         body: half = udiv i, 2
//                  half = div i, 2
//                  next = add i, 1                                 next = add i, 1
// Nothing is assumed not to wrap: `i + 1` is above `i` only where something bounds `i`.
#include "ir/cold.h"
#include "opt/analysis/relations.h"
#include "opt/analysis/spell-operand.h"
#include "opt/analysis/values.h"
#include "opt/common/remarks.h"
#include "opt/scalar/scalar-passes.h"

// Changes wait until all is proved, so that positions and definitions stay as the proofs found them.
typedef struct Change {
    Instruction *instruction;
    Opcode op;    // What the instruction becomes.
    Block *taken; // For a branch.
} Change;

static bool is_integer(const Location *value) { return value->storage == STORAGE_I4 || value->storage == STORAGE_I8; }

static bool is_not_negative(Relations *relations, Position position, const Location *value) {
    return prove_at_most(relations, position, NULL, value, 0);
}

static Block *decided_successor(Relations *relations, Position position, const Instruction *branch,
                                const bool *is_cold) {
    Block *const *successors = branch->block->successors.items;
    // A test that leads to no throw is the program's own logic, which is seldom decided.
    bool is_inverted = is_cold[successors[0]->id];
    if (is_inverted == is_cold[successors[1]->id]) return NULL;
    Condition condition = is_inverted ? condition_negated(branch->condition, false) : branch->condition;
    return prove_condition(relations, position, condition, branch->sources[0], branch->sources[1])
               ? successors[is_inverted]
               : NULL;
}

static bool is_small_step(Relations *relations, Position position, const Instruction *sum) {
    const Location *step = sum->sources[1];
    if (step->kind != LOCATION_INTEGER || step->integer <= 0) return false;
    return prove_at_most(relations, position, sum->sources[0], NULL, storage_range(step->storage).high - step->integer);
}

static Opcode cheaper_opcode(Relations *relations, Position position, const Instruction *instruction) {
    Location *const *sources = instruction->sources;
    Opcode op = instruction->op;
    switch (op) {
    case OP_CHECK_BOUNDS:
        return prove_condition(relations, position, CONDITION_ULT, sources[0], sources[1]) ? OP_NOP : op;
    case OP_CHECK_OVERFLOW:
        return prove_condition(relations, position, instruction->condition, sources[0], sources[1]) ? OP_NOP : op;
    case OP_CHECK_DIVISOR: return prove_at_most(relations, position, NULL, sources[0], -1) ? OP_NOP : op;
    case OP_CHECK_QUOTIENT:
        return is_not_negative(relations, position, sources[1]) || is_not_negative(relations, position, sources[0])
                   ? OP_NOP
                   : op;
    case OP_ADD_CHECKED: return is_small_step(relations, position, instruction) ? OP_ADD : op;
    case OP_EXTEND_I4: return is_not_negative(relations, position, sources[0]) ? OP_EXTEND_U4 : op;
    case OP_DIV:
    case OP_REM:
        if (!is_not_negative(relations, position, sources[1]) || !is_not_negative(relations, position, sources[0]))
            return op;
        return op == OP_DIV ? OP_UDIV : OP_UREM;
    default: return op;
    }
}

static bool has_candidate(const Function *function) {
    FOR_EACH (block, &function->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            Opcode op = instruction->op;
            if (op == OP_CHECK_BOUNDS || op == OP_CHECK_OVERFLOW || op == OP_DIV || op == OP_REM || op == OP_PHI)
                return true;
        }
    }
    return false;
}

bool use_ranges(Function *function, const PassContext *context) {
    if (function->has_memory_operands || !has_candidate(function)) return false;
    Arena *scratch = context->scratch;
    Values values = values_new(function, scratch);
    Graph *graph = graph_new(function, scratch);
    graph_find_dominators(graph);
    const bool *is_cold = find_cold_blocks(function, graph, scratch);
    Relations *relations = relations_new(&values, graph);
    VECTOR(Change) changes = {0};
    FOR_EACH (block, &graph->order) {
        Position position = {block, 0, NULL};
        for (Instruction *instruction = block->first; instruction && !is_cold[block->id];
             instruction = instruction->next, position.index++) {
            if (!instruction->source_count || !is_integer(instruction->sources[0])) continue;
            Change change = {instruction, cheaper_opcode(relations, position, instruction), NULL};
            if (change.op == OP_BRANCH) change.taken = decided_successor(relations, position, instruction, is_cold);
            if (change.taken || change.op != instruction->op) PUSH(scratch, &changes, change);
        }
    }
    FOR_EACH (change, &changes) {
        if (change.taken)
            block_keep_successor(function, change.instruction->block, change.taken);
        else if (change.op == OP_NOP)
            instruction_unlink(change.instruction);
        else
            change.instruction->op = change.op;
    }
    if (changes.count) remove_unreachable_blocks(function, scratch);
    return changes.count > 0;
}

static const char *describe_unproved_claim(const Values *values, Relations *relations, Position position,
                                           const Instruction *check) {
    const Location *index = check->sources[0];
    const char *spelled_index = spell_operand(values, index);
    const char *spelled_length = spell_operand(values, check->sources[1]);
    const char *claim = arena_format(values->scratch, "below %s", spelled_length ? spelled_length : "the length");
    if (!is_not_negative(relations, position, index)) {
        bool is_below = prove_at_most(relations, position, index, check->sources[1], -1);
        claim = is_below ? "not negative" : arena_format(values->scratch, "%s and not negative", claim);
    }
    return arena_format(values->scratch, "%s is %s", spelled_index ? spelled_index : "the index", claim);
}

// A cold block may be the copy of a loop that runs only when a check is about to fail.
void explain_bounds_checks(Function *function, const PassContext *context) {
    Values values = values_new(function, context->scratch);
    Graph *graph = graph_new(function, context->scratch);
    graph_find_dominators(graph);
    const bool *is_cold = find_cold_blocks(function, graph, context->scratch);
    Relations *relations = relations_new(&values, graph);
    FOR_EACH (block, &function->blocks) {
        Position position = {block, 0, NULL};
        for (const Instruction *check = block->first; check && !is_cold[block->id];
             check = check->next, position.index++) {
            if (check->op != OP_CHECK_BOUNDS) continue;
            remark_at(context, function, check, "a bounds check stayed: nothing shows that %s",
                      describe_unproved_claim(&values, relations, position, check));
        }
    }
}
