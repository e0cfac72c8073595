// inline: replaces calls by the bodies of their callees. Needs: SSA, a closed program.
//
// A body that is no bigger than its call always goes in. A larger one must fit an allowance, which is nothing on a
// cold path or at -Os, and grows with the loops around the call and with what the caller knows of the arguments.
// Calls in loops are served first, until the caller is full. Calls that come in with a body wait for the next run.
#include "opt/analysis/cold.h"
#include "opt/analysis/values.h"
#include "opt/common/remarks.h"
#include "opt/program/copy-body.h"
#include "opt/program/program-passes.h"
#include "opt/program/world.h"

enum {
    LIBRARY_ALLOWANCE = 8,
    USER_ALLOWANCE = 30,
    LIBRARY_LOOP_ALLOWANCE = 30,
    USER_LOOP_ALLOWANCE = 130,
    AGGRESSIVE_ALLOWANCE = 250,
    THUNK_ALLOWANCE = 30,
    ONLY_CALLER_ALLOWANCE = 60,
    SLOT_ARGUMENT_ALLOWANCE = 25, // Once the callee is inlined, the slot may become variables.
    FULL_CALLER_SIZE = 2500,
    LARGEST_FRAME_BYTES = 256,
    DEEPEST_SITE = 24,
};

typedef struct Candidate {
    Instruction *call;
    const Summary *callee;
    uint32_t loop_depth;
    bool is_cold, is_chosen;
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
    bool is_recursive =
        call->method == inliner->function->method && (call->site || (call->method->flags & METHOD_KEEPS_SMALL));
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

static void weigh_places(Inliner *inliner) {
    Graph *graph = graph_new(inliner->function, inliner->context->scratch);
    graph_find_dominators(graph);
    graph_find_loops(graph);
    const bool *is_cold = find_cold_blocks(inliner->function, graph, inliner->context->scratch);
    for (uint32_t i = 0; i < inliner->candidates.count; i++) {
        Candidate *candidate = &inliner->candidates.items[i];
        const Loop *loop = graph_node(graph, candidate->call->block)->loop;
        candidate->loop_depth = loop ? loop->depth : 0;
        candidate->is_cold = is_cold[candidate->call->block->id];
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
    bool frees_slot = passes_slot && (!candidate->callee->has_call || candidate->loop_depth);
    return allowance + (frees_slot ? SLOT_ARGUMENT_ALLOWANCE : 0);
}

// By how many instructions the callee may outweigh the call.
static uint32_t allowance_for(const Inliner *inliner, const Candidate *candidate) {
    const Summary *callee = candidate->callee;
    const Method *method = candidate->call->method;
    if (candidate->is_cold || inliner->context->level == OPTIMIZE_SIZE) return 0;
    const Method *caller = inliner->function->method;
    if (method == caller) return callee->has_loop || callee->has_handler ? 0 : USER_ALLOWANCE;
    bool keeps_small = caller->flags & METHOD_KEEPS_SMALL;
    if (keeps_small && !candidate->loop_depth && caller->owner && caller->owner->startup->constructor == caller)
        return 0;
    // The library asks for aggressive inlining of much that only wraps further calls, as in string interpolation.
    bool only_wraps =
        !keeps_small && (method->flags & METHOD_KEEPS_SMALL) && callee->has_call && !candidate->loop_depth;
    if ((method->flags & METHOD_AGGRESSIVE_INLINING) && !only_wraps) return AGGRESSIVE_ALLOWANCE;
    if (callee->has_handler) return 0;
    uint32_t allowance = keeps_small ? LIBRARY_ALLOWANCE : USER_ALLOWANCE;
    if (keeps_small != ((method->flags & METHOD_KEEPS_SMALL) != 0))
        allowance = (LIBRARY_ALLOWANCE + USER_ALLOWANCE) / 2;
    if (caller->role && !candidate->call->site) allowance += THUNK_ALLOWANCE;
    // A callee with a loop of its own spends its time there, and is better off with all the registers.
    if (callee->has_loop) return allowance + argument_allowance(inliner, candidate);
    bool both_keep_small = caller->flags & method->flags & METHOD_KEEPS_SMALL;
    if (candidate->loop_depth) allowance = both_keep_small ? LIBRARY_LOOP_ALLOWANCE : USER_LOOP_ALLOWANCE;
    if (world_has_one_caller(inliner->context->world, method) && !candidate->call->site)
        allowance += ONLY_CALLER_ALLOWANCE;
    return allowance + argument_allowance(inliner, candidate);
}

// Cold code counts half, as it costs size but no time.
static uint32_t weight_of(const Summary *callee) { return callee->size - callee->cold_size / 2; }

static void consider(Inliner *inliner, Candidate *candidate) {
    const Summary *callee = candidate->callee;
    uint32_t call_size = instruction_size(candidate->call);
    if (callee->size > call_size) {
        uint32_t weight = weight_of(callee);
        uint32_t allowance = allowance_for(inliner, candidate);
        if (!allowance || weight > call_size + allowance || inliner->size + callee->size > FULL_CALLER_SIZE) return;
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
    for (int wants_loop = 1; wants_loop >= 0; wants_loop--)
        for (uint32_t i = 0; i < inliner.candidates.count; i++)
            if ((candidates[i].loop_depth > 0) == wants_loop) consider(&inliner, &candidates[i]);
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
    if (candidate->is_cold) return "the call is on a path that seldom runs";
    if (!allowance && callee->has_handler) return "it has a try block";
    if (weight_of(callee) > limit) {
        const char *rule = inliner->context->level == OPTIMIZE_SIZE ? "-Os"
                           : callee->has_loop                       ? "a method with a loop"
                           : candidate->loop_depth                  ? "this call in a loop"
                                                                    : "this call outside a loop";
        return arena_format(inliner->context->scratch, "it is too large, at %u instructions; the limit for %s is %u",
                            weight_of(callee), rule, limit);
    }
    return inliner->size + callee->size > FULL_CALLER_SIZE ? "the caller has grown too large"
                                                           : "the call came to light after the last round of inlining";
}

static void explain_call(const Inliner *inliner, const Instruction *call, const char *reason) {
    if (is_inlined_from_library(call)) return;
    remark_at(inliner->context, inliner->function, call, "the call to %s was not inlined: %s",
              method_name(inliner->context->scratch, call->method), reason);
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
