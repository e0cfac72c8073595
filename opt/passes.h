// The passes. Only pipeline.c calls them. Each returns whether it changed the function, and says at the top of its
// file what it needs. None leaves a block that the entry cannot reach.
#pragma once

#include "opt/pipeline.h"
#include "opt/program/used-methods.h"

typedef struct World World;

typedef struct PassContext {
    Arena *scratch;
    OptimizationLevel level;
    World *world;         // Null while the program is open.
    Method *const *twins; // As twins.h gives them, for merge-functions alone.
    const PipelineOptions *options;
    const char *pass; // Its name.
} PassContext;

typedef bool PassFunction(Function *function, const PassContext *context);

PassFunction remove_dead_blocks, forward_early, build_ssa, simplify_phis, fold, merge_blocks, remove_dead_code;
PassFunction devirtualise, inline_calls, replace_scalars, number_values, thread_jumps, fold_memory;
PassFunction sink_clears, divide_by_constants, skip_barriers, forward_late, split_edges, order_blocks;
PassFunction keep_objects_in_frame, use_ranges, convert_ifs, shape_loops, hoist_invariants, version_loops;
PassFunction vectorise_loops, carry_loads, unroll_loops, reduce_strength, park_locals, preinitialize, merge_functions;

// The part of merge-functions that belongs to no one function.
void merge_virtual_targets(Program *program, const Usage *usage, Method *const *twins);

// These make a remark for each thing that their pass has left in a finished function. They change nothing.
typedef void PassExplainer(Function *function, const PassContext *context);

PassExplainer explain_virtual_calls, explain_calls, explain_allocations, explain_bounds_checks;
void explain_static_constructors(const Program *program, const PassContext *context);
