// How often code runs. A branch has odds if a profile has measured them, and otherwise they are guessed from its loops
// and its cold paths. The weights of blocks follow from the odds, so they stay right as passes change the graph.
#pragma once

#include "ir/graph.h"

// Instruction.odds is zero if they are unknown. Otherwise it is one more than the number of times, out of this many,
// that the branch goes to its first successor.
enum { ODDS_SCALE = 10000 };

// A method or a call is hot if it runs this often, by Method.runs and the weights.
enum { HOT_RUNS = 1000 };

// "Never" and "always" are said only of a branch that has run often enough to tell.
uint16_t odds_from_counts(uint64_t first_count, uint64_t second_count);
// The share of the runs of a branch with odds that go to this successor.
static inline double measured_share(const Instruction *branch, uint32_t successor_index) {
    double first = (double)(branch->odds - 1) / ODDS_SCALE;
    return successor_index ? 1 - first : first;
}
static inline bool has_odds(const Instruction *end) { return end->op == OP_BRANCH && end->odds; }

// By block id: how often each runs for one call of the function. It needs the graph's loops.
double *find_weights(const Function *function, const Graph *graph, const bool *is_cold, Arena *arena);
// The same, where the caller has no other use for the graph and the cold blocks.
double *weigh_function(const Function *function, Arena *arena);
