// The passes that look at one function and need no knowledge of its loops' shapes. Each has a file of its own, named
// as the pass is, which opens with an account of what it does.
#pragma once

#include "opt/common/pass.h"

PassFunction remove_dead_blocks, forward_early, park_locals, build_ssa, fold, simplify_phis, remove_dead_code;
PassFunction merge_blocks, keep_objects_in_frame, replace_scalars, number_values, thread_jumps, fold_memory, use_ranges;
PassFunction convert_ifs, divide_by_constants, sink_clears, skip_barriers, forward_late, split_edges, order_blocks;

PassExplainer explain_allocations, explain_bounds_checks;
