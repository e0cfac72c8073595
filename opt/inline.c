// inline: replaces calls by the bodies of their callees. Needs: SSA, a closed program.
//
// A body that is no bigger than its call always goes in. A larger one must fit an allowance, which is nothing on a
// cold path or at -Os, and grows with the loops around the call and with what the caller knows of the arguments.
// Calls in loops are served first, until the caller is full. Calls that come in with a body wait for the next run.
#include "opt/cold.h"
#include "opt/graft.h"
#include "opt/passes.h"
#include "opt/values.h"
#include "opt/world.h"

enum {
    LIBRARY_ALLOWANCE = 8,
    USER_ALLOWANCE = 30,
    LIBRARY_LOOP_ALLOWANCE = 30,
    USER_LOOP_ALLOWANCE = 130,
    AGGRESSIVE_ALLOWANCE = 250,
    THUNK_ALLOWANCE = 30,
    ONLY_CALLER_ALLOWANCE = 60,
    SLOT_ARGUMENT_ALLOWANCE = 25, // The slot may then become variables.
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

static bool is_recursive_or_deep(const Function *function, const Instruction *call) {
    uint32_t depth = 0;
    for (const InlineSite *site = call->site; site; site = site->caller)
        if (site->method == call->method || ++depth == DEEPEST_SITE) return true;
    return call->method == function->method;
}

static const Summary *inlinable_callee(const Inliner *inliner, const Instruction *call) {
    if (call->op != OP_CALL || (call->method->flags & (METHOD_NO_INLINING | METHOD_NEVER_RETURNS))) return NULL;
    if (is_recursive_or_deep(inliner->function, call)) return NULL;
    const Summary *callee = world_summary(inliner->context->world, inliner->function->method, call->method);
    if (!callee->body || callee->needs_own_frame || callee->frame_bytes > LARGEST_FRAME_BYTES) return NULL;
    if (call->is_tail_call && callee->has_call) return NULL; // Its calls would lose the right to reuse the frame.
    return call_fits_body(call, call->source_count, callee->body) ? callee : NULL;
}

static void find_candidates(Inliner *inliner) {
    Arena *scratch = inliner->context->scratch;
    FOR_EACH (block, &inliner->function->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            inliner->size += instruction_size(instruction);
            const Summary *callee = inlinable_callee(inliner, instruction);
            if (callee) PUSH(scratch, &inliner->candidates, (Candidate){.call = instruction, .callee = callee});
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
    // A callee that calls on would mostly pass the address on, too.
    bool frees_slot = passes_slot && (!candidate->callee->has_call || candidate->loop_depth);
    return allowance + (frees_slot ? SLOT_ARGUMENT_ALLOWANCE : 0);
}

static uint32_t allowance_for(const Inliner *inliner, const Candidate *candidate) {
    const Summary *callee = candidate->callee;
    const Method *method = candidate->call->method;
    if (candidate->is_cold || inliner->context->level == OPTIMIZE_SIZE) return 0;
    const Method *caller = inliner->function->method;
    bool is_library = caller->flags & METHOD_IS_LIBRARY;
    if (is_library && !candidate->loop_depth && caller->owner && caller->owner->static_constructor == caller) return 0;
    // The library marks much that only wraps further calls, such as each step of string interpolation.
    bool only_wraps = !is_library && (method->flags & METHOD_IS_LIBRARY) && callee->has_call && !candidate->loop_depth;
    if ((method->flags & METHOD_AGGRESSIVE_INLINING) && !only_wraps) return AGGRESSIVE_ALLOWANCE;
    if (callee->has_handler) return 0;
    uint32_t allowance = is_library ? LIBRARY_ALLOWANCE : USER_ALLOWANCE;
    if (is_library != ((method->flags & METHOD_IS_LIBRARY) != 0)) allowance = (LIBRARY_ALLOWANCE + USER_ALLOWANCE) / 2;
    if (caller->role && !candidate->call->site) allowance += THUNK_ALLOWANCE;
    // A callee with a loop of its own spends its time there, and is better off with all the registers.
    if (callee->has_loop) return allowance + argument_allowance(inliner, candidate);
    if (candidate->loop_depth) allowance = is_library ? LIBRARY_LOOP_ALLOWANCE : USER_LOOP_ALLOWANCE;
    if (world_has_one_caller(inliner->context->world, method) && !candidate->call->site)
        allowance += ONLY_CALLER_ALLOWANCE;
    return allowance + argument_allowance(inliner, candidate);
}

static void consider(Inliner *inliner, Candidate *candidate) {
    const Summary *callee = candidate->callee;
    uint32_t call_size = instruction_size(candidate->call);
    if (callee->size > call_size) {
        uint32_t weight = callee->size - callee->cold_size / 2;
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
        graft_body(function, candidates[i].call, candidates[i].callee->body, context->scratch);
        has_changed = true;
    }
    if (has_changed) remove_unreachable_blocks(function, context->scratch);
    return has_changed;
}
