// Proves how the integers of a function in SSA are ordered, from their definitions, from the branches and checks that
// come before a point, and by induction over phis. Each question gets a fixed amount of work, so "no" means "not
// shown".
#pragma once

#include "ir/graph.h"
#include "opt/analysis/values.h"

typedef struct Relations Relations;

// The point before the block's instruction with this index. If `toward` is set, the point is on the edge from the
// block's end to that successor.
typedef struct Position {
    const Block *block;
    uint32_t index;
    const Block *toward;
} Position;

static inline Position end_of(const Block *block) { return (Position){block, UINT32_MAX, NULL}; }

// The graph must have its dominators. The relations hold as long as no check or branch is weakened.
Relations *relations_new(const Values *values, const Graph *graph);
// Whether a <= b + slack, as signed numbers without wrapping. Null stands for zero.
bool prove_at_most(Relations *relations, Position position, const Location *a, const Location *b, int64_t slack);
bool prove_condition(Relations *relations, Position position, Condition condition, const Location *a,
                     const Location *b);
bool prove_not_null(const Relations *relations, Position position, const Location *value);
