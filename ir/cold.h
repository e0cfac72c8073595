// Which blocks seldom run.
#pragma once

#include "ir/graph.h"

// By block id. A block is cold if it is marked so, if it must end in a throw or in a call that never returns, or if
// only cold blocks, exceptions, saturating conversions and edges that a profile never saw lead to it. So a cold block
// dominates only cold ones.
bool *find_cold_blocks(const Function *function, const Graph *graph, Arena *arena);
