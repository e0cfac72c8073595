// inline: replaces calls by the bodies of their callees. Needs: SSA, a closed program.
//
// A body that is no bigger than its call always goes in. A larger one has a cost, its size, which must fit an
// allowance. That is the sum of two benefits: how often the call runs, and what the caller knows of its arguments. The
// calls that run most are served first, until the caller is full. Calls that come in with a body wait for the next run.
#include "ir/cold.h"
#include "ir/display-name.h"
#include "ir/weights.h"
#include "opt/analysis/values.h"
#include "opt/common/remarks.h"
#include "opt/program/copy-body.h"
#include "opt/program/program-passes.h"
#include "opt/program/world.h"

// How often a call runs.
typedef enum Heat {
    HEAT_COLD,     // Its path is rare.
    HEAT_COOL,     // Both methods keep small.
    HEAT_MILD,     // One of them does.
    HEAT_WARM,     // Neither does, or the call is in a loop.
    HEAT_HOT,      // It is in a loop, and they do not both keep small.
    HEAT_MEASURED, // A profile shows that it is hot.
    HEAT_COUNT,
} Heat;

// A callee with a loop of its own spends its time there, and is better off with all the registers.
static const struct {
    uint32_t plain, with_loop;
} heat_allowances[HEAT_COUNT] = {
    [HEAT_COOL] = {8, 8},    [HEAT_MILD] = {19, 19},       [HEAT_WARM] = {30, 30},
    [HEAT_HOT] = {130, 100}, [HEAT_MEASURED] = {250, 150},
};

enum {
    AGGRESSIVE_ALLOWANCE = 250,
    THUNK_ALLOWANCE = 30,
    ONLY_CALLER_ALLOWANCE = 60,
    SLOT_ARGUMENT_ALLOWANCE = 25, // Once the callee is inlined, the slot may become variables.
    FULL_CALLER_SIZE = 2500,
    LARGEST_FRAME_BYTES = 256,
    DEEPEST_SITE = 24,
};

// A call that takes a smaller part than this of its caller's runs is not worth making the caller larger.
static const double LEAST_MEASURED_WEIGHT = 0.05;

typedef struct Candidate {
    Instruction *call;
    const Summary *callee;
    Heat heat;
    bool is_in_loop, is_chosen;
} Candidate;

typedef struct Inliner {
    Function *function;
    const PassContext *context;
    Values values;
    VECTOR(Candidate) candidates;
    uint32_t size;
} Inliner;

// Why a direct call cannot be inlined whatever its size, as a clause. If nothing rules it out, this fills in `callee`
// and returns null.
static const char *obstacle_to(const Inliner *inliner, const Instruction *call, const Summary **callee) {
    if (call->method->flags & METHOD_NO_INLINING) return "it is marked NoInlining";
    if (call->method->flags & METHOD_NEVER_RETURNS) return "it never returns";
    // A small method of the user's takes in one copy of itself, and so makes half the calls.
    bool is_recursive = call->method == inliner->function->method && (call->site || method_keeps_small(call->method));
    uint32_t depth = 0;
    for (const InlineSite *site = call->site; site; site = site->caller, depth++)
        is_recursive |= site->method == call->method;
    if (is_recursive) return "it is recursive";
    if (depth >= DEEPEST_SITE) return "too many calls around it have been inlined";
    const Summary *summary = *callee = world_summary(inliner->context->world, inliner->function->method, call->method);
    if (!summary->body) return "it is native code";
    if (summary->body == inliner->function) return "it is recursive";
    if (summary->needs_own_frame) return "it uses stackalloc or makes a tail call";
    if (summary->frame_bytes > LARGEST_FRAME_BYTES) return "its locals take too much of the stack";
    if (call->is_tail_call && summary->has_call) return "this is a tail call, and its own calls would not be";
    return call_fits_body(call, call->source_count, summary->body) ? NULL : "the arguments do not fit its parameters";
}

// A callee that has yet to be loaded is not worth that if the call is on the way to a throw.
static bool is_worth_a_look(const Inliner *inliner, const Instruction *call) {
    Opcode end = call->block->last->op;
    return !world_is_on_demand(inliner->context->world) || (end != OP_THROW && end != OP_UNREACHABLE);
}

static void find_candidates(Inliner *inliner) {
    Arena *scratch = inliner->context->scratch;
    FOR_EACH (block, &inliner->function->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            inliner->size += instruction_size(instruction);
            Candidate candidate = {.call = instruction};
            if (instruction->op == OP_CALL && is_worth_a_look(inliner, instruction) &&
                !obstacle_to(inliner, instruction, &candidate.callee))
                PUSH(scratch, &inliner->candidates, candidate);
        }
    }
}

static Heat guess_heat(const Method *caller, const Candidate *candidate) {
    bool caller_is_small = method_keeps_small(caller), callee_is_small = method_keeps_small(candidate->call->method);
    if (candidate->is_in_loop && !candidate->callee->has_loop)
        return caller_is_small && callee_is_small ? HEAT_WARM : HEAT_HOT;
    if (candidate->is_in_loop && !caller_is_small && !callee_is_small) return HEAT_HOT;
    if (caller_is_small && caller->owner && caller->owner->startup->constructor == caller) return HEAT_COLD;
    return caller_is_small != callee_is_small ? HEAT_MILD : caller_is_small ? HEAT_COOL : HEAT_WARM;
}

static void weigh_places(Inliner *inliner) {
    Arena *scratch = inliner->context->scratch;
    const Method *caller = inliner->function->method;
    Graph *graph = graph_new(inliner->function, scratch);
    graph_find_dominators(graph);
    graph_find_loops(graph);
    const bool *is_cold = find_cold_blocks(inliner->function, graph, scratch);
    bool is_measured = (caller->flags & METHOD_IS_MEASURED) && (caller->flags & METHOD_IS_HOT);
    const double *weights = is_measured ? find_weights(inliner->function, graph, is_cold, scratch) : NULL;
    for (uint32_t i = 0; i < inliner->candidates.count; i++) {
        Candidate *candidate = &inliner->candidates.items[i];
        const Block *block = candidate->call->block;
        double weight = weights ? weights[block->id] : 0;
        candidate->is_in_loop = graph_node(graph, block)->loop != NULL;
        if (is_cold[block->id] || inliner->context->level == OPTIMIZE_SIZE)
            candidate->heat = HEAT_COLD;
        else if (weight >= LEAST_MEASURED_WEIGHT && weight * caller->runs >= HOT_RUNS)
            candidate->heat = HEAT_MEASURED;
        else
            candidate->heat = guess_heat(caller, candidate);
    }
}

// What the caller knows of the arguments will fold part of the body away, so the body may be that much larger.
static uint32_t argument_allowance(const Inliner *inliner, const Candidate *candidate) {
    uint32_t allowance = 0;
    bool passes_slot = false;
    for (uint32_t i = 0; i < candidate->call->source_count && i < SUMMARISED_PARAMETERS; i++) {
        const Location *argument = candidate->call->sources[i];
        const ParameterGain *gain = &candidate->callee->gains[i];
        passes_slot |= argument->kind == LOCATION_SLOT_ADDRESS;
        if (location_is_constant(argument)) allowance += gain->if_constant;
        if (gain->if_type_known && value_type(&inliner->values, argument).is_exact) allowance += gain->if_type_known;
    }
    // A callee that makes calls of its own would mostly pass the slot's address to them, so the slot would stay.
    bool frees_slot = passes_slot && (!candidate->callee->has_call || candidate->is_in_loop);
    return allowance + (frees_slot ? SLOT_ARGUMENT_ALLOWANCE : 0);
}

// The library asks for aggressive inlining of much that only wraps further calls, as in string interpolation.
// The members of its generic types, such as Memory<T>.Span, call only on their slow paths.
static bool is_asked_for(const Method *caller, const Candidate *candidate) {
    const Method *method = candidate->call->method;
    bool is_generic = method->owner && method->owner->arguments.count;
    bool only_wraps = !is_generic && !(caller->flags & METHOD_KEEPS_SMALL) && (method->flags & METHOD_KEEPS_SMALL) &&
                      candidate->callee->has_call && !candidate->is_in_loop && candidate->heat != HEAT_MEASURED;
    return (method->flags & METHOD_AGGRESSIVE_INLINING) && !only_wraps;
}

// By how many instructions the callee may outweigh the call.
static uint32_t allowance_for(const Inliner *inliner, const Candidate *candidate) {
    const Summary *callee = candidate->callee;
    const Method *caller = inliner->function->method, *method = candidate->call->method;
    Heat heat = candidate->heat;
    if (heat == HEAT_COLD) return 0;
    if (method == caller) return callee->has_loop || callee->has_handler ? 0 : heat_allowances[HEAT_WARM].plain;
    if (is_asked_for(caller, candidate)) return AGGRESSIVE_ALLOWANCE * (heat == HEAT_MEASURED ? 2 : 1);
    if (callee->has_handler && heat != HEAT_MEASURED) return 0;
    // A loop around a switch is an interpreter, which runs for too long to gain from the loop around its call.
    if (callee->has_loop && callee->has_switch && heat == HEAT_HOT) heat = HEAT_WARM;
    uint32_t allowance = callee->has_loop ? heat_allowances[heat].with_loop : heat_allowances[heat].plain;
    if (caller->role && !candidate->call->site) allowance += THUNK_ALLOWANCE;
    if (!callee->has_loop && world_has_one_caller(inliner->context->world, method) && !candidate->call->site)
        allowance += ONLY_CALLER_ALLOWANCE;
    return allowance + argument_allowance(inliner, candidate);
}

// Cold code counts half, as it costs size but no time.
static uint32_t cost_of(const Summary *callee) { return callee->size - callee->cold_size / 2; }

static void consider(Inliner *inliner, Candidate *candidate) {
    const Summary *callee = candidate->callee;
    uint32_t call_size = instruction_size(candidate->call);
    if (callee->size > call_size) {
        uint32_t cost = cost_of(callee);
        uint32_t allowance = allowance_for(inliner, candidate);
        if (!allowance || cost > call_size + allowance || inliner->size + callee->size > FULL_CALLER_SIZE) return;
    }
    candidate->is_chosen = true;
    inliner->size += callee->size - call_size;
}

bool inline_calls(Function *function, const PassContext *context) {
    Inliner inliner = {.function = function, .context = context};
    find_candidates(&inliner);
    if (!inliner.candidates.count) return false;
    weigh_places(&inliner);
    inliner.values = values_new(function, context->scratch);
    Candidate *candidates = inliner.candidates.items;
    for (int heat = HEAT_COUNT; heat-- > 0;)
        for (uint32_t i = 0; i < inliner.candidates.count; i++)
            if (candidates[i].heat == (Heat)heat) consider(&inliner, &candidates[i]);
    bool has_changed = false;
    // From last to first, so that splitting a block moves each instruction once.
    for (uint32_t i = inliner.candidates.count; i-- > 0;) {
        if (!candidates[i].is_chosen) continue;
        replace_call_with_body(function, candidates[i].call, candidates[i].callee->body, context->scratch);
        has_changed = true;
    }
    if (has_changed) remove_unreachable_blocks(function, context->scratch);
    return has_changed;
}

static const char *refusal_of(const Inliner *inliner, const Candidate *candidate) {
    const Summary *callee = candidate->callee;
    uint32_t allowance = allowance_for(inliner, candidate);
    uint32_t limit = instruction_size(candidate->call) + allowance;
    if (candidate->call->method == inliner->function->method) return "it is recursive";
    if (candidate->heat == HEAT_COLD && inliner->context->level != OPTIMIZE_SIZE)
        return "the call is on a path that seldom runs";
    if (!allowance && callee->has_handler) return "it has a try block";
    if (cost_of(callee) > limit) {
        const char *rule = inliner->context->level == OPTIMIZE_SIZE ? "-Os"
                           : callee->has_loop                       ? "a method with a loop"
                           : candidate->heat == HEAT_MEASURED       ? "this hot call"
                           : candidate->is_in_loop                  ? "this call in a loop"
                                                                    : "this call outside a loop";
        return arena_format(inliner->context->scratch, "it is too large, at %u instructions; the limit for %s is %u",
                            cost_of(callee), rule, limit);
    }
    return inliner->size + callee->size > FULL_CALLER_SIZE ? "the caller has grown too large"
                                                           : "the call came to light after the last round of inlining";
}

static void explain_call(const Inliner *inliner, const Instruction *call, const char *reason) {
    if (is_inlined_from_library(call)) return;
    remark_at(inliner->context, inliner->function, call, "the call to %s was not inlined: %s",
              method_display_name(inliner->context->scratch, call->method), reason);
}

void explain_calls(Function *function, const PassContext *context) {
    Inliner inliner = {.function = function, .context = context, .values = values_new(function, context->scratch)};
    FOR_EACH (block, &function->blocks) {
        FOR_EACH_INSTRUCTION (call, block) {
            const Summary *callee = NULL;
            const char *obstacle =
                call->op == OP_CALL && call->method->body ? obstacle_to(&inliner, call, &callee) : NULL;
            if (obstacle) explain_call(&inliner, call, obstacle);
        }
    }
    find_candidates(&inliner);
    weigh_places(&inliner);
    FOR_EACH (candidate, &inliner.candidates) explain_call(&inliner, candidate.call, refusal_of(&inliner, &candidate));
}
