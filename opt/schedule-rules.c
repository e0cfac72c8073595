#include "opt/schedule-rules.h"

typedef enum Relation {
    PREPARES_FOR,     // Each run of the second pass has a run of the first before it, in the same stage.
    IS_CLEANED_UP_BY, // Each run of the first pass has a run of the second after it.
    NEVER_FOLLOWS,    // No run of the first pass comes after a run of the second.
} Relation;

// A rule of order that no Property expresses.
typedef struct Rule {
    PassId first;
    Relation relation;
    PassId second;
    const char *reason;
} Rule;

static const Rule rules[] = {
    {PASS_FORWARD, PREPARES_FOR, PASS_SSA, "it leaves fewer locals to rename"},
    {PASS_PARK_LOCALS, PREPARES_FOR, PASS_SSA, "renaming all the locals of a huge method takes quadratic time"},
    {PASS_DEVIRTUALISE, PREPARES_FOR, PASS_INLINE, "only direct calls are inlined"},
    {PASS_FOLD, PREPARES_FOR, PASS_ESCAPE, "a copy of a reference counts as an escape"},
    {PASS_FOLD, PREPARES_FOR, PASS_SCALAR_REPLACE, "it turns accesses through a slot's address into accesses by name"},
    {PASS_ESCAPE, PREPARES_FOR, PASS_SCALAR_REPLACE, "an object that has become a slot can become variables"},
    {PASS_RANGES, PREPARES_FOR, PASS_VERSION_LOOPS, "a check that is proved idle is not worth a copy of its loop"},
    {PASS_VERSION_LOOPS, PREPARES_FOR, PASS_VECTORISE, "a loop with checks is not vectorised"},
    {PASS_HOIST, PREPARES_FOR, PASS_CARRY_LOADS, "the object of a carried field must come from outside the loop"},

    {PASS_PREINIT, IS_CLEANED_UP_BY, PASS_FOLD, "loads of the new constants are still loads"},
    {PASS_INLINE, IS_CLEANED_UP_BY, PASS_FOLD, "results arrive through copies"},
    {PASS_UNROLL, IS_CLEANED_UP_BY, PASS_FOLD, "each copy of the body still has its test"},
    {PASS_SCALAR_REPLACE, IS_CLEANED_UP_BY, PASS_FOLD, "loads and stores have become copies"},
    {PASS_REDUCE_STRENGTH, IS_CLEANED_UP_BY, PASS_DEAD_CODE, "the old arithmetic is still there"},
    {PASS_FORWARD_LATE, IS_CLEANED_UP_BY, PASS_DEAD_CODE, "it leaves nops"},

    {PASS_RANGES, NEVER_FOLLOWS, PASS_DIVIDE, "it knows the range of a quotient, and not of what replaces one"},
    {PASS_VECTORISE, NEVER_FOLLOWS, PASS_REDUCE_STRENGTH, "it looks for indexes that are computed from the counter"},
    {PASS_INLINE, NEVER_FOLLOWS, PASS_VERSION_LOOPS, "the copies of a loop would count against its method's size"},
    {PASS_GVN, NEVER_FOLLOWS, PASS_SKIP_BARRIERS, "a store skips its barrier only for the operands that it has now"},
    {PASS_FOLD_MEMORY, NEVER_FOLLOWS, PASS_SKIP_BARRIERS, "a store skips its barrier only where it stands now"},
};

// One place of a pass on a route.
typedef struct Step {
    const Stage *stage;
    PassId pass;
} Step;

typedef VECTOR(Step) StepList;

static StepList steps_of(const Stage *const *route, Arena *scratch) {
    StepList steps = {0};
    for (; *route; route++)
        for (uint32_t i = 0; i < (*route)->count; i++) PUSH(scratch, &steps, (Step){*route, (*route)->passes[i]});
    return steps;
}

static const char *name_of_first(uint32_t properties) {
    switch (properties & -properties) {
    case NO_DEAD_BLOCKS: return "no dead blocks";
    case SSA_FORM: return "SSA";
    case NO_MEMORY_OPERANDS: return "no memory operands";
    case SHAPED_LOOPS: return "shaped loops";
    case SPLIT_EDGES: return "split edges";
    case ORDERED_BLOCKS: return "ordered blocks";
    case OPEN_PROGRAM: return "an open program";
    default: return "a closed program";
    }
}

// An optional pass may or may not run, so all that it breaks is lost, and nothing vital can be left to it.
static const char *follow_pass(const Stage *stage, const Pass *pass, uint32_t *holding, Arena *scratch) {
    uint32_t needs = pass->needs;
    bool repairs_ssa = needs & SSA_FORM & ~*holding;
    if (repairs_ssa) needs = (needs & ~SSA_FORM) | passes[PASS_SSA].needs;
    uint32_t missing = needs & ~(*holding | stage->program);
    if (missing)
        return arena_format(scratch, "in the %s stage, %s needs %s", stage->name, pass->info.name,
                            name_of_first(missing));
    uint32_t made = pass->makes | (repairs_ssa ? SSA_FORM : 0);
    *holding = (*holding | (pass->info.is_optional ? made & DISPENSABLE_PROPERTIES : made)) & ~pass->breaks;
    return NULL;
}

static const char *check_properties(const Stage *const *route, Arena *scratch) {
    uint32_t holding = FROM_IMPORTER;
    for (; *route; route++) {
        const Stage *stage = *route;
        for (uint32_t i = 0; i < stage->count * stage->most_rounds; i++) {
            const char *fault = follow_pass(stage, &passes[stage->passes[i % stage->count]], &holding, scratch);
            if (fault) return fault;
        }
    }
    uint32_t missing = FOR_BACK_END & ~holding;
    return missing ? arena_format(scratch, "the back end needs %s", name_of_first(missing)) : NULL;
}

// Whether the pass is among the steps from `start` up to `end`, and in this stage unless that is null.
static bool has_step(const StepList *steps, uint32_t start, uint32_t end, PassId pass, const Stage *stage) {
    for (uint32_t i = start; i < end; i++)
        if (steps->items[i].pass == pass && (!stage || steps->items[i].stage == stage)) return true;
    return false;
}

static bool breaks_rule(const StepList *steps, uint32_t index, const Rule *rule) {
    Step step = steps->items[index];
    switch (rule->relation) {
    case PREPARES_FOR: return step.pass == rule->second && !has_step(steps, 0, index, rule->first, step.stage);
    case IS_CLEANED_UP_BY:
        return step.pass == rule->first && !has_step(steps, index + 1, steps->count, rule->second, NULL);
    default: return step.pass == rule->first && has_step(steps, 0, index, rule->second, NULL);
    }
}

static const char *check_rules(const StepList *steps, Arena *scratch) {
    static const char *const demands[] = {
        [PREPARES_FOR] = "must come before",
        [IS_CLEANED_UP_BY] = "must be followed by",
        [NEVER_FOLLOWS] = "must not come after",
    };
    FOR_EACH (step, steps) {
        if (passes[step.pass].runs_last && step_index + 1 < steps->count)
            return arena_format(scratch, "%s must run last", passes[step.pass].info.name);
        for (const Rule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
            if (breaks_rule(steps, step_index, rule))
                return arena_format(scratch, "in the %s stage, %s %s %s: %s", step.stage->name,
                                    passes[rule->first].info.name, demands[rule->relation],
                                    passes[rule->second].info.name, rule->reason);
    }
    return NULL;
}

const char *find_route_fault(const Stage *const *route, Arena *scratch) {
    const char *fault = check_properties(route, scratch);
    if (fault) return fault;
    StepList steps = steps_of(route, scratch);
    return check_rules(&steps, scratch);
}
