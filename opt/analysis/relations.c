// Every question is put as a Claim, `low <= high + slack`. relations_new collects the claims that branches and checks
// establish, each with the point from which it holds. `prove` then searches backwards from a goal: it tries the ranges
// of the two sides, a known relation between them, their definitions, a chain through a third value, and induction over
// a phi. The goals that are open form a stack, which stops circular arguments and supplies the induction hypothesis.
#include "opt/analysis/relations.h"

enum { STEPS_PER_QUESTION = 120, DEEPEST_PROOF = 9, MOST_RELATIONS_TRIED = 48 };

// Sums of 64-bit bounds must not wrap. Arenas align to eight bytes only.
typedef __int128 Wide __attribute__((aligned(8)));

// low <= high + slack. Null stands for zero.
typedef struct Claim {
    const Location *low, *high;
    Wide slack;
} Claim;

typedef struct Relation {
    Claim claim;
    bool is_inequality;           // The relation only says that low != high + slack.
    const Location *needs_signed; // After an unsigned test, the claim holds only if this value is not negative.
    Position since;
} Relation;

typedef VECTOR(const Relation *) RelationList;

typedef struct Goal {
    Claim claim;
    bool is_assumed; // The claim is being shown of a phi, so it may be assumed of that phi's earlier values.
} Goal;

struct Relations {
    const Values *values;
    const Graph *graph;
    RelationList *lists; // By variable id.
    uint32_t variable_count;
    Goal goals[DEEPEST_PROOF];
    uint32_t depth;
    int steps;
};

static Claim claim_of(const Location *low, const Location *high, Wide slack) {
    if (low && low->kind == LOCATION_INTEGER) return claim_of(NULL, high, slack - low->integer);
    if (high && high->kind == LOCATION_INTEGER) return claim_of(low, NULL, slack + high->integer);
    return (Claim){low, high, slack};
}

static bool is_tracked(const Relations *relations, const Location *value) {
    return value && location_is_variable(value) && value->id < relations->variable_count;
}

static void learn(Relations *relations, Relation relation) {
    Arena *scratch = relations->values->scratch;
    const Relation *kept = arena_copy(scratch, &relation, sizeof relation);
    if (is_tracked(relations, kept->claim.low)) PUSH(scratch, &relations->lists[kept->claim.low->id], kept);
    if (is_tracked(relations, kept->claim.high)) PUSH(scratch, &relations->lists[kept->claim.high->id], kept);
}

static void learn_condition(Relations *relations, Position since, Condition condition, const Location *a,
                            const Location *b) {
    switch (condition) {
    case CONDITION_NE: learn(relations, (Relation){claim_of(a, b, 0), true, NULL, since}); break;
    case CONDITION_EQ:
        learn_condition(relations, since, CONDITION_LE, a, b);
        learn_condition(relations, since, CONDITION_LE, b, a);
        break;
    case CONDITION_LT:
    case CONDITION_LE:
        learn(relations, (Relation){claim_of(a, b, -(condition == CONDITION_LT)), false, NULL, since});
        break;
    case CONDITION_ULT:
    case CONDITION_ULE:
        learn(relations, (Relation){claim_of(a, b, -(condition == CONDITION_ULT)), false, b, since});
        learn(relations, (Relation){claim_of(NULL, a, 0), false, b, since});
        break;
    default: learn_condition(relations, since, condition_swapped(condition), b, a);
    }
}

static void learn_from_branch(Relations *relations, const Block *block) {
    const Instruction *branch = block->last;
    if (storage_is_float(branch->sources[0]->storage) || block->successors.items[0] == block->successors.items[1])
        return;
    FOR_EACH (successor, &block->successors) {
        bool is_only_way = graph_node(relations->graph, successor)->predecessors.count == 1;
        Position since = is_only_way ? (Position){successor, 0, NULL} : (Position){block, UINT32_MAX, successor};
        Condition condition = successor_index ? condition_negated(branch->condition, false) : branch->condition;
        learn_condition(relations, since, condition, branch->sources[0], branch->sources[1]);
    }
}

static void learn_from(Relations *relations, const Instruction *instruction, Position after) {
    Location *const *sources = instruction->sources;
    switch (instruction->op) {
    case OP_BRANCH: learn_from_branch(relations, instruction->block); break;
    case OP_CHECK_NULL: learn(relations, (Relation){claim_of(sources[0], NULL, 0), true, NULL, after}); break;
    case OP_CHECK_BOUNDS: learn_condition(relations, after, CONDITION_ULT, sources[0], sources[1]); break;
    case OP_CHECK_OVERFLOW:
        if (!storage_is_float(sources[0]->storage))
            learn_condition(relations, after, instruction->condition, sources[0], sources[1]);
        break;
    case OP_NEW_VECTOR: {
        const Instruction *extension = value_defined_by(relations->values, sources[0], OP_EXTEND_I4);
        learn(relations,
              (Relation){claim_of(NULL, extension ? extension->sources[0] : sources[0], 0), false, NULL, after});
        break;
    }
    default: break;
    }
}

Relations *relations_new(const Values *values, const Graph *graph) {
    Relations *relations = NEW(values->scratch, Relations);
    *relations = (Relations){.values = values, .graph = graph, .variable_count = values->function->variable_count};
    relations->lists = NEW_ARRAY(values->scratch, RelationList, relations->variable_count);
    FOR_EACH (block, &graph->order) {
        uint32_t index = 0;
        FOR_EACH_INSTRUCTION (instruction, block) learn_from(relations, instruction, (Position){block, ++index, NULL});
    }
    return relations;
}

static bool holds_at(const Relations *relations, const Relation *relation, Position position) {
    Position since = relation->since;
    if (since.toward) return since.block == position.block && since.toward == position.toward;
    return since.block == position.block ? since.index <= position.index
                                         : block_dominates(relations->graph, since.block, position.block);
}

static bool prove(Relations *relations, Position position, const Location *low, const Location *high, Wide slack);

static bool is_not_negative(Relations *relations, Position position, const Location *value) {
    return prove(relations, position, NULL, value, 0);
}

// With `is_direct`, only a relation between the same two values counts. Without it, only one that needs a further step.
static bool follows_from(Relations *relations, Position position, Claim claim, const Relation *relation,
                         bool is_direct) {
    Claim known = relation->claim;
    bool is_same_pair = known.low == claim.low && known.high == claim.high;
    if (relation->is_inequality) {
        bool is_turned = known.low == claim.high && known.high == claim.low;
        bool is_at_edge =
            (is_same_pair && known.slack == claim.slack + 1) || (is_turned && -known.slack == claim.slack + 1);
        return !is_direct && is_at_edge && holds_at(relations, relation, position) &&
               prove(relations, position, claim.low, claim.high, claim.slack + 1);
    }
    bool from_below = claim.low && known.low == claim.low;
    bool from_above = claim.high && known.high == claim.high;
    if (is_same_pair != is_direct || !(from_below || from_above) || !holds_at(relations, relation, position))
        return false;
    if (!prove(relations, position, from_below ? known.high : claim.low, from_below ? claim.high : known.low,
               claim.slack - known.slack))
        return false;
    return !relation->needs_signed || is_not_negative(relations, position, relation->needs_signed);
}

static bool by_relations(Relations *relations, Position position, Claim claim, bool is_direct) {
    const Location *sides[] = {claim.low, is_direct && claim.low ? NULL : claim.high};
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        if (!is_tracked(relations, sides[side])) continue;
        FOR_EACH (relation, &relations->lists[sides[side]->id]) {
            if (relation_index == MOST_RELATIONS_TRIED || relations->steps <= 0) break;
            if (follows_from(relations, position, claim, relation, is_direct)) return true;
        }
    }
    return false;
}

static const Instruction *definition_of(const Relations *relations, const Location *value) {
    return is_tracked(relations, value) ? value_definition(relations->values, value) : NULL;
}

// Whether the result is its first source plus `*distance` exactly.
static bool is_exact_step(Relations *relations, Position position, const Instruction *definition, Wide *distance) {
    Opcode op = definition->op;
    const Location *source = definition->source_count ? definition->sources[0] : NULL;
    Range whole = storage_range(definition->destination->storage);
    *distance = 0;
    if (op == OP_EXTEND_I4) return true;
    if (op == OP_EXTEND_U4) return is_not_negative(relations, position, source);
    if (op == OP_NARROW)
        return prove(relations, position, source, NULL, whole.high) &&
               prove(relations, position, NULL, source, -(Wide)whole.low);
    bool adds = op == OP_ADD || op == OP_ADD_CHECKED;
    if ((!adds && op != OP_SUB && op != OP_SUB_CHECKED) || definition->sources[1]->kind != LOCATION_INTEGER)
        return false;
    *distance = adds ? (Wide)definition->sources[1]->integer : -(Wide)definition->sources[1]->integer;
    if (op == OP_ADD_CHECKED || op == OP_SUB_CHECKED) return true;
    return *distance > 0 ? prove(relations, position, source, NULL, whole.high - *distance)
                         : prove(relations, position, NULL, source, *distance - whole.low);
}

static bool only_shrinks(const Instruction *definition) {
    Opcode op = definition->op;
    if (op == OP_SHR || op == OP_USHR) return true;
    return (op == OP_DIV || op == OP_UDIV) && definition->sources[1]->kind == LOCATION_INTEGER &&
           definition->sources[1]->integer > 0;
}

static bool by_low_definition(Relations *relations, Position position, Claim claim, const Instruction *definition) {
    Location *const *sources = definition->sources;
    Wide distance = 0;
    if (is_exact_step(relations, position, definition, &distance))
        return prove(relations, position, sources[0], claim.high, claim.slack - distance);
    if (only_shrinks(definition) || definition->op == OP_AND || definition->op == OP_SUB) {
        if (prove(relations, position, sources[0], claim.high, claim.slack) &&
            is_not_negative(relations, position, sources[0]) &&
            (definition->op != OP_SUB || is_not_negative(relations, position, sources[1])))
            return true;
    }
    if (definition->op == OP_SELECT)
        return prove(relations, position, sources[2], claim.high, claim.slack) &&
               prove(relations, position, sources[3], claim.high, claim.slack);
    bool is_remainder = definition->op == OP_REM || definition->op == OP_UREM;
    return (is_remainder || definition->op == OP_AND) &&
           prove(relations, position, sources[1], claim.high, claim.slack + is_remainder) &&
           is_not_negative(relations, position, sources[1]);
}

static bool by_high_definition(Relations *relations, Position position, Claim claim, const Instruction *definition) {
    Location *const *sources = definition->sources;
    Wide distance = 0;
    if (is_exact_step(relations, position, definition, &distance))
        return prove(relations, position, claim.low, sources[0], claim.slack + distance);
    if (definition->op == OP_SELECT)
        return prove(relations, position, claim.low, sources[2], claim.slack) &&
               prove(relations, position, claim.low, sources[3], claim.slack);
    if (claim.low) return false;
    if (definition->op == OP_SUB) {
        return prove(relations, position, sources[1], sources[0], claim.slack) &&
               is_not_negative(relations, position, sources[0]) && is_not_negative(relations, position, sources[1]);
    }
    if (claim.slack < 0) return false;
    if (definition->op == OP_UREM || definition->op == OP_AND) {
        if (is_not_negative(relations, position, sources[1])) return true;
    }
    return (only_shrinks(definition) || definition->op == OP_REM || definition->op == OP_AND) &&
           is_not_negative(relations, position, sources[0]);
}

// Whether the value is known on every edge into the block: it is defined above the block, or is one of the block's
// phis.
static bool is_settled_at(const Relations *relations, const Location *value, const Block *block) {
    const Instruction *definition = definition_of(relations, value);
    if (!definition) return !value || value->kind != LOCATION_LOCAL;
    return definition->block == block ? definition->op == OP_PHI
                                      : block_dominates(relations->graph, definition->block, block);
}

// What the value is on the edge from `from` into the block.
static const Location *arriving(const Relations *relations, const Location *value, const Block *block,
                                const Block *from) {
    Instruction *definition = value ? value_definition(relations->values, value) : NULL;
    return definition && definition->block == block ? *phi_source(definition, from) : value;
}

static bool by_induction(Relations *relations, Claim claim, const Instruction *phi) {
    const Block *block = phi->block;
    if (!is_settled_at(relations, claim.low, block) || !is_settled_at(relations, claim.high, block)) return false;
    Goal *goal = &relations->goals[relations->depth - 1];
    goal->is_assumed = true;
    bool holds = true;
    for (uint32_t i = 0; holds && i < phi->source_count; i++) {
        const Block *from = phi->incoming[i];
        holds = prove(relations, (Position){from, UINT32_MAX, block}, arriving(relations, claim.low, block, from),
                      arriving(relations, claim.high, block, from), claim.slack);
    }
    goal->is_assumed = false;
    return holds;
}

static bool by_definitions(Relations *relations, Position position, Claim claim) {
    const Instruction *low = definition_of(relations, claim.low);
    const Instruction *high = definition_of(relations, claim.high);
    if (low && low->op != OP_PHI && by_low_definition(relations, position, claim, low)) return true;
    if (high && high->op != OP_PHI && by_high_definition(relations, position, claim, high)) return true;
    // A bound on a counter mostly comes from the test of its loop, and its floor from its start.
    if (high && high->op == OP_PHI && by_induction(relations, claim, high)) return true;
    if (by_relations(relations, position, claim, false)) return true;
    return low && low->op == OP_PHI && by_induction(relations, claim, low);
}

static Range range_of(const Relations *relations, const Location *value) {
    if (!value) return (Range){0, 0};
    return is_tracked(relations, value) ? value_range(relations->values, value) : storage_range(value->storage);
}

static bool prove(Relations *relations, Position position, const Location *low, const Location *high, Wide slack) {
    Claim claim = claim_of(low, high, slack);
    if (claim.low == claim.high) return claim.slack >= 0;
    Range below = range_of(relations, claim.low);
    Range above = range_of(relations, claim.high);
    if (below.high <= above.low + claim.slack) return true;
    if (below.low > above.high + claim.slack) return false;
    for (uint32_t i = 0; i < relations->depth; i++) {
        const Goal *goal = &relations->goals[i];
        if (goal->claim.low != claim.low || goal->claim.high != claim.high) continue;
        if (goal->is_assumed && goal->claim.slack <= claim.slack) return true;
        if (claim.slack <= goal->claim.slack && !goal->is_assumed) return false;
    }
    if (relations->depth == DEEPEST_PROOF || --relations->steps < 0) return false;
    relations->goals[relations->depth++] = (Goal){claim, false};
    bool holds = by_relations(relations, position, claim, true) || by_definitions(relations, position, claim);
    relations->depth--;
    return holds;
}

bool prove_at_most(Relations *relations, Position position, const Location *a, const Location *b, int64_t slack) {
    relations->steps = STEPS_PER_QUESTION;
    return prove(relations, position, a, b, slack);
}

bool prove_condition(Relations *relations, Position position, Condition condition, const Location *a,
                     const Location *b) {
    switch (condition) {
    case CONDITION_EQ: return false;
    case CONDITION_NE:
        return prove_at_most(relations, position, a, b, -1) || prove_at_most(relations, position, b, a, -1);
    case CONDITION_LT:
    case CONDITION_LE: return prove_at_most(relations, position, a, b, -(condition == CONDITION_LT));
    case CONDITION_ULT:
    case CONDITION_ULE:
        return prove_at_most(relations, position, a, b, -(condition == CONDITION_ULT)) &&
               prove_at_most(relations, position, NULL, a, 0);
    default: return prove_condition(relations, position, condition_swapped(condition), b, a);
    }
}

bool prove_not_null(const Relations *relations, Position position, const Location *value) {
    if (!is_tracked(relations, value))
        return location_is_constant(value) && value_is_not_null(relations->values, value);
    FOR_EACH (relation, &relations->lists[value->id]) {
        if (relation_index == MOST_RELATIONS_TRIED) break;
        Claim claim = relation->claim;
        if (relation->is_inequality && !claim.slack && !(claim.low && claim.high) &&
            holds_at(relations, relation, position))
            return true;
    }
    return value_is_not_null(relations->values, value);
}
