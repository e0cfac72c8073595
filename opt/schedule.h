// The passes and their order, as data. opt/pipeline.c runs the stages, and opt/schedule-rules.c checks them against
// what each pass says of itself here.
#pragma once

#include "opt/common/pass.h"

// What may be true of a function, or of its program, between two passes.
typedef enum Property {
    NO_DEAD_BLOCKS = 1 << 0,     // The entry reaches every block.
    SSA_FORM = 1 << 1,           // If a pass needs it and it is broken, the pipeline first runs `ssa` again.
    NO_MEMORY_OPERANDS = 1 << 2, // Only moves and clears touch memory.
    SHAPED_LOOPS = 1 << 3,       // Each loop that is not cold has one way in and one way back.
    SPLIT_EDGES = 1 << 4,        // No edge leads from a branch straight to a join.
    ORDERED_BLOCKS = 1 << 5,     // The blocks are laid out as the machine code will be.
    OPEN_PROGRAM = 1 << 6,       // Reachability is still at work, on one thread, so a pass may add to the program.
    CLOSED_PROGRAM = 1 << 7,     // All types and methods are known, and the pass is given the World.

    // What a pass breaks if it adds or cuts edges and makes no promise about them.
    GRAPH_PROPERTIES = SHAPED_LOOPS | SPLIT_EDGES | ORDERED_BLOCKS,
    // A pass that needs one of these tests for it, and does less without it. So an optional pass may make it.
    DISPENSABLE_PROPERTIES = SHAPED_LOOPS,
    FROM_IMPORTER = NO_MEMORY_OPERANDS,
    FOR_BACK_END = NO_DEAD_BLOCKS | SSA_FORM | SPLIT_EDGES | ORDERED_BLOCKS,
} Property;

// In the order of their first runs.
typedef enum PassId {
    PASS_DEAD_BLOCKS,
    PASS_FORWARD,
    PASS_PARK_LOCALS,
    PASS_SSA,
    PASS_FOLD,
    PASS_SIMPLIFY_PHIS,
    PASS_DEAD_CODE,
    PASS_MERGE_BLOCKS,
    PASS_PREINIT,
    PASS_DEVIRTUALISE,
    PASS_INLINE,
    PASS_UNROLL,
    PASS_ESCAPE,
    PASS_SCALAR_REPLACE,
    PASS_GVN,
    PASS_THREAD_JUMPS,
    PASS_FOLD_MEMORY,
    PASS_RANGES,
    PASS_IF_CONVERT,
    PASS_SHAPE_LOOPS,
    PASS_HOIST,
    PASS_VERSION_LOOPS,
    PASS_VECTORISE,
    PASS_CARRY_LOADS,
    PASS_REDUCE_STRENGTH,
    PASS_DIVIDE,
    PASS_SINK_CLEARS,
    PASS_SKIP_BARRIERS,
    PASS_FORWARD_LATE,
    PASS_SPLIT_EDGES,
    PASS_ORDER,
    PASS_MERGE_FUNCTIONS,
    PASS_COUNT
} PassId;

typedef struct Pass {
    PassInfo info;
    PassFunction *run;
    uint32_t needs, makes, breaks; // Properties. It keeps all that it does not break.
    bool opens_up;                 // If it changes something, another round of its stage may find more.
    bool runs_last;                // What it leaves is fit only for the back end.
} Pass;

extern const Pass passes[PASS_COUNT];

// Passes that run in turn, and again while one that opens things up makes a change. A pass is skipped if nothing has
// changed since it last ran, so a clean-up costs nothing where it is idle.
typedef struct Stage {
    const char *name;
    uint32_t program; // OPEN_PROGRAM or CLOSED_PROGRAM if it runs only on such a program, and otherwise zero.
    uint32_t most_rounds;
    const PassId *passes;
    uint32_t count;
} Stage;

#define STAGE(name, program, most_rounds, ...) \
    { name, program, most_rounds, (const PassId[]){__VA_ARGS__}, COUNT_OF(((const PassId[]){__VA_ARGS__})) }

extern const Stage early_stage, reached_stage, main_stage, closing_stage, lowering_stage, final_stage;
extern const Stage merging_stage, unoptimised_stage;

// Each way that the pipeline may take a function from the importer to the back end, as stages that end with null.
// The list ends with null too.
extern const Stage *const *const routes[];
