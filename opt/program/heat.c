// Any method of the program's own may be where the time goes. The library is as hot as they make it: a callee runs as
// often as its busiest call, by the same weights that a profile would correct. Guesses are often wrong, so only a part
// of the program may be made hot by them, and the likeliest comes first.
#include "opt/program/heat.h"

#include <stdlib.h>

#include "ir/weights.h"
#include "opt/analysis/summary.h"

enum {
    OWN_RUNS = HOT_RUNS / 4,
    LEAST_FOLLOWED_RUNS = HOT_RUNS / 50,
    MOST_RUNS = HOT_RUNS * 4,
    MOST_SHARING_TARGETS = 3,
    LEAST_MERIT = HOT_RUNS / 5,
    INSTANCE_FACTOR = 4,
    // In instructions. The budget is as much as the program has of its own, within these.
    LEAST_BUDGET = 1500,
    MOST_BUDGET = 40000,
};

typedef struct Prospect {
    Method *method;
    uint32_t size;
    double merit;
} Prospect;

static void add_runs(Method *callee, double runs) {
    if (runs > MOST_RUNS) runs = MOST_RUNS;
    if (callee && runs > callee->runs) callee->runs = (uint32_t)runs;
}

static void pass_runs_on(const Flow *flow, const Method *caller, const Instruction *call, double runs) {
    if (call->op == OP_CALL) add_runs(call->method, runs);
    if (call->op != OP_CALL_VIRTUAL && call->op != OP_CALL_INDIRECT) return;
    TargetList targets = flow_likely_targets(flow, caller, call);
    if (!targets.count && call->op == OP_CALL_VIRTUAL && call->method->selector)
        targets = call->method->selector->targets;
    if (runs / targets.count < LEAST_FOLLOWED_RUNS) return;
    FOR_EACH (target, &targets)
        add_runs(target.method, targets.count <= MOST_SHARING_TARGETS ? runs : runs / targets.count);
}

// An instance is made for the program's own types and uses, so it is likelier to matter than what all programs share.
static Prospect weigh_method(const Flow *flow, Method *method, Arena *scratch) {
    const double *weights = weigh_function(method->body, scratch);
    Prospect prospect = {.method = method};
    FOR_EACH (block, &method->body->blocks) {
        double runs = method->runs * weights[block->id];
        if (runs > prospect.merit) prospect.merit = runs;
        FOR_EACH_INSTRUCTION (instruction, block) {
            prospect.size += instruction_size(instruction);
            pass_runs_on(flow, method, instruction, runs);
        }
    }
    if (method->arguments.count || (method->owner && method->owner->arguments.count)) prospect.merit *= INSTANCE_FACTOR;
    return prospect;
}

static int compare_prospects(const void *first, const void *second) {
    const Prospect *a = first, *b = second;
    if (a->merit != b->merit) return a->merit > b->merit ? -1 : 1;
    return a->method->id < b->method->id ? -1 : 1;
}

void estimate_heat(const MethodList *ranked, const Flow *flow) {
    Arena arena = {0}, scratch = {0};
    VECTOR(Prospect) prospects = {0};
    uint64_t budget = LEAST_BUDGET;
    FOR_EACH (method, ranked)
        if (!(method->flags & METHOD_KEEPS_SMALL)) add_runs(method, OWN_RUNS);
    for (uint32_t rank = ranked->count; rank-- > 0;) {
        Method *method = ranked->items[rank];
        if (method->runs < LEAST_FOLLOWED_RUNS) continue;
        Prospect prospect = weigh_method(flow, method, &scratch);
        if ((method->flags & METHOD_KEEPS_SMALL) && prospect.merit >= LEAST_MERIT) PUSH(&arena, &prospects, prospect);
        if (!(method->flags & METHOD_KEEPS_SMALL) && budget < MOST_BUDGET) budget += prospect.size;
        arena_reset(&scratch);
    }
    if (prospects.count) qsort(prospects.items, prospects.count, sizeof *prospects.items, compare_prospects);
    FOR_EACH (prospect, &prospects) {
        if (prospect.size > budget) continue;
        budget -= prospect.size;
        prospect.method->flags |= METHOD_IS_HOT;
    }
    arena_free(&scratch);
    arena_free(&arena);
}
