// Puts a profile's counts into the IR. Methods are matched by name, and their branches and calls by CIL offset. What
// does not match is ignored, and what matches by chance can only cost time: each guess is tested where it is used.
#include "opt/profile/profile.h"

#include <stdlib.h>

#include "ir/weights.h"
#include "opt/program/copy-body.h"
#include "opt/program/guard-call.h"

enum {
    // A long run makes everything often enough, so counts are scaled down until at most so many methods are hot.
    MOST_HOT_METHODS = 5000,
    LEAST_GUARDED_RUNS = HOT_RUNS / 4,
    LEAST_GUARDED_PERCENT = 12,
};

typedef struct Applier {
    Arena *scratch;
    BytesMap types, methods; // By name.
    uint64_t divisor;
    bool guards_calls;
} Applier;

static int compare_falling(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first < second) - (first > second);
}

static uint64_t find_divisor(const Profile *profile, Arena *scratch) {
    if (profile->methods.count <= MOST_HOT_METHODS) return 1;
    uint64_t *counts = NEW_ARRAY(scratch, uint64_t, profile->methods.count);
    FOR_EACH (method, &profile->methods) counts[method_index] = method->busiest;
    qsort(counts, profile->methods.count, sizeof *counts, compare_falling);
    return counts[MOST_HOT_METHODS] / HOT_RUNS + 1;
}

static void set_odds(const MethodCounts *counts, Instruction *branch) {
    Condition opposite = condition_negated(branch->condition, storage_is_float(branch->sources[0]->storage));
    const BranchCounts *same = map_get(&counts->branches, branch_key(branch->cil_offset, branch->condition));
    const BranchCounts *turned = map_get(&counts->branches, branch_key(branch->cil_offset, opposite));
    if (same)
        branch->odds = odds_from_counts(same->counts[0], same->counts[1]);
    else if (turned)
        branch->odds = odds_from_counts(turned->counts[1], turned->counts[0]);
}

// Its method is null if the call cannot have a target of that name.
static Target find_target(const Applier *applier, const Instruction *call, const char *name) {
    if (call->op == OP_CALL_INDIRECT) {
        Method *method = string_map_get(&applier->methods, name);
        return (Target){NULL, method && call_fits_body(call, call->source_count - 1, method->body) ? method : NULL};
    }
    const Type *type = call->method->selector ? string_map_get(&applier->types, name) : NULL;
    for (uint32_t i = 0; type && i < call->method->selector->targets.count; i++) {
        Target target = call->method->selector->targets.items[i];
        if (target.type == type && target.method && target.method->body) return target;
    }
    return (Target){0};
}

static bool has_one_method(const Program *program, const Instruction *call) {
    if (call->op != OP_CALL_VIRTUAL || program->is_open || !call->method->selector) return false;
    const TargetList *targets = &call->method->selector->targets;
    FOR_EACH (target, targets)
        if (target.method != targets->items[0].method) return false;
    return true;
}

// If a call can only have a few targets, the rare ones are called directly too, and are not cold. Then all may be
// inlined, and what is passed to them stays in registers. An array type that is made at run time is not among the
// targets.
static void complete_guard(const Program *program, Guard *guard) {
    if (guard->call->op != OP_CALL_VIRTUAL || program->is_open) return;
    const TargetList *targets = &guard->call->method->selector->targets;
    if (targets->count > MOST_GUARDED_TARGETS) return;
    FOR_EACH (target, targets)
        if (!target.method || type_is_array(target.type) || target.type == program->array_class) return;
    FOR_EACH (target, targets) {
        uint32_t place = 0;
        while (place < guard->count && guard->targets[place].type != target.type) place++;
        if (place == guard->count) guard->targets[guard->count++] = target;
        if (guard->odds[place] > ODDS_SCALE) guard->odds[place] = ODDS_SCALE;
    }
    guard->is_complete = true;
}

static void guard_by_counts(const Applier *applier, Function *function, Instruction *call, const CallCounts *counts) {
    if (counts->total / applier->divisor < LEAST_GUARDED_RUNS || call->is_tail_call ||
        has_one_method(function->program, call))
        return;
    Guard guard = {.call = call};
    uint64_t left = counts->total;
    bool *is_taken = NEW_ARRAY(applier->scratch, bool, counts->targets.count);
    while (guard.count < MOST_GUARDED_TARGETS) {
        const TargetCount *best = NULL, *all = counts->targets.items;
        for (uint32_t i = 0; i < counts->targets.count; i++)
            if (!is_taken[i] && (!best || all[i].count > best->count)) best = &all[i];
        if (!best || best->count < counts->total / 100 * LEAST_GUARDED_PERCENT) break;
        is_taken[best - all] = true;
        Target target = find_target(applier, call, best->name);
        if (!target.method) continue;
        left -= best->count < left ? best->count : left;
        guard.odds[guard.count] = odds_from_counts(best->count, left);
        guard.targets[guard.count++] = target;
    }
    if (!guard.count) return;
    complete_guard(function->program, &guard);
    guard_call(function, &guard);
}

static void apply_counts(const Applier *applier, Method *method, const MethodCounts *counts) {
    uint64_t runs = counts->runs / applier->divisor;
    method->runs = runs > UINT32_MAX ? UINT32_MAX : runs ? (uint32_t)runs : 1;
    method->flags |= METHOD_IS_MEASURED | (counts->busiest / applier->divisor >= HOT_RUNS ? METHOD_IS_HOT : 0);
    InstructionList calls = {0};
    FOR_EACH (block, &method->body->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            if (instruction->site) continue;
            if (instruction->op == OP_BRANCH) set_odds(counts, instruction);
            if (applier->guards_calls && (instruction->op == OP_CALL_VIRTUAL || instruction->op == OP_CALL_INDIRECT))
                PUSH(applier->scratch, &calls, instruction);
        }
    }
    FOR_EACH (call, &calls) {
        const CallCounts *targets = map_get(&counts->calls, call->cil_offset);
        if (targets) guard_by_counts(applier, method->body, call, targets);
    }
}

bool apply_profile(Program *program, const Profile *profile, bool guards_calls) {
    Arena scratch = {0};
    Applier applier = {.scratch = &scratch, .divisor = find_divisor(profile, &scratch), .guards_calls = guards_calls};
    const MethodCounts **counts = NEW_ARRAY(&scratch, const MethodCounts *, program->reached.count);
    bool fits = false;
    FOR_EACH (method, &program->reached) {
        const char *name = name_in_profile(&scratch, method_name(&scratch, method));
        counts[method_index] = method->body ? string_map_get(&profile->by_name, name) : NULL;
        if (!counts[method_index]) continue;
        string_map_put(&scratch, &applier.methods, name, method);
        fits |= !(method->flags & METHOD_IS_FRAMEWORK);
    }
    FOR_EACH (type, &program->constructed)
        string_map_put(&scratch, &applier.types, name_in_profile(&scratch, type_name(&scratch, type)), type);
    for (uint32_t i = 0; fits && i < program->reached.count; i++) {
        Method *method = program->reached.items[i];
        // A method of the program's own that is not listed may be new. One with runs already was compiled late.
        if (counts[i])
            apply_counts(&applier, method, counts[i]);
        else if ((method->flags & METHOD_KEEPS_SMALL) && !method->runs)
            method->flags |= METHOD_IS_UNUSED;
    }
    program->has_profile = fits;
    arena_free(&scratch);
    return fits;
}
