// The passes. Only pipeline.c calls them. Each returns whether it changed the function, and says at the top of its
// file what it needs. None leaves a block that the entry cannot reach.
#pragma once

#include "opt/pipeline.h"

typedef struct World World;

typedef struct PassContext {
    Arena *scratch;
    OptimizationLevel level;
    World *world; // Null while the program is open.
} PassContext;

typedef bool PassFunction(Function *function, const PassContext *context);

PassFunction remove_dead_blocks, forward_early, build_ssa, simplify_phis, fold, merge_blocks, remove_dead_code;
PassFunction devirtualise, inline_calls, replace_scalars, number_values, thread_jumps, remove_dead_stores;
PassFunction sink_clears, divide_by_constants, skip_barriers, forward_late, split_edges, order_blocks;
PassFunction keep_objects_in_frame, use_ranges, convert_ifs, shape_loops, hoist_invariants, version_loops;
PassFunction preinitialize;
