// What the passes on loops share: their shape, their counters, and copying them.
#pragma once

#include "opt/analysis/relations.h"

// A function's loops, for one pass. The graph has its dominators and loops.
typedef struct Loops {
    Function *function;
    Arena *scratch;
    Graph *graph;
    Values values;
    const bool *is_cold; // By block id.
    uint32_t
        block_id_limit; // `is_cold` and the graph know only the blocks below this, and not those that the pass adds.
} Loops;

// A loop that shape-loops has been over.
typedef struct Shape {
    const Loop *loop;
    Block *preheader; // The only way in. It ends with a jump.
    Block *latch;     // The only way back.
} Shape;

// Returns false if the function has no loop.
bool loops_find(Loops *loops, Function *function, Arena *scratch);
// Returns false if the loop is cold or lacks that shape.
bool loop_shape(const Loops *loops, const Loop *loop, Shape *shape);
// Whether the value is a constant, a parameter, or defined outside the loop.
bool is_from_outside(const Loops *loops, const Loop *loop, const Location *value);
// What a phi of the header gains in each round, if that comes from outside the loop. Otherwise null.
Location *counter_step(const Loops *loops, const Shape *shape, const Location *value);
// What a phi of the header starts as. Any other value is itself.
Location *initial_value(const Loops *loops, const Shape *shape, Location *value);

// Copies the loop's blocks, which must all have one handler. The copy's phis name `entry` as the way in, and the
// caller adds that edge. The copy assigns the same locals, so the function is no longer in SSA. Returns its header.
Block *copy_loop(const Loops *loops, const Shape *shape, Block *entry, bool is_cold);
