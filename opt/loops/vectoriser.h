// The state of one attempt to vectorise a loop, shared by the files of that pass.
//
// A "round" is one pass through the scalar loop, and takes one lane. The attempt builds its blocks as it goes, and they
// join the function only if nothing has refused by the end. After a refusal, results are harmless but meaningless.
#pragma once

#include "ir/vector-builder.h"
#include "opt/analysis/alias.h"
#include "opt/loops/loops.h"

// What an integer gains in each round. It is steady if that is always the same, and known if it is also a small
// constant.
typedef struct Stride {
    bool is_steady, is_known;
    int64_t amount; // If it is known.
} Stride;

// A phi of the header.
typedef struct Carried {
    Instruction *phi;
    Location *step;            // Of a counter. The others accumulate.
    VectorOperation operation; // How each lane keeps a total of its own. VECTOR_OPERATION_COUNT until known.
    bool is_unsigned;          // Of VECTOR_MIN and VECTOR_MAX.
    bool is_serial;            // The order of the rounds matters, so its own instructions stay scalar.
    Location *current;         // In the vector loop: a scalar for a counter or a serial one, else a vector.
    Location *lanes;           // Of a counter, once something needs it as a vector.
    Location *resumed;         // What the scalar loop starts with.
} Carried;

typedef struct Access {
    const Location *memory;
    Stride stride; // In bytes.
    bool is_store;
} Access;

typedef struct Vectoriser {
    Loops *loops;
    const Aliases *aliases;
    Shape shape;
    uint32_t lane_count;
    uint32_t int_size;  // Of the lanes of I4 values. If that is below four, they hold only the low bits.
    uint32_t mask_size; // Of the widest lanes.
    // In the order in which they run. A guard that fails goes straight to `resume`, the way into the scalar loop.
    VectorBuilder guard, setup, body;
    Block *entry, *resume;
    Location *count; // An I8: for so many rounds the loop is sure to go on, and its checks to pass.
    VECTOR(Carried *) carried;
    VECTOR(Access) accesses;
    Map owners;  // By variable id: the accumulator that it depends on.
    Map limited; // By variable id: it is not negative in any of `count` rounds.
    Map widened; // By variable id: its vector.
    // By variable id: its value in the loop's first round, in its second, and in the vector loop's first lane.
    Map at_start, at_second, at_first_lane;
    Map masks; // By block id.
    bool has_refused;
} Vectoriser;

static inline void refuse(Vectoriser *vectoriser) { vectoriser->has_refused = true; }
static inline bool is_fixed(const Vectoriser *vectoriser, const Location *value) {
    return is_from_outside(vectoriser->loops, vectoriser->shape.loop, value);
}
static inline bool runs_each_round(const Vectoriser *vectoriser, const Block *block) {
    return block_dominates(vectoriser->loops->graph, block, vectoriser->shape.latch);
}
static inline Carried *carried_as(const Vectoriser *vectoriser, const Location *value) {
    FOR_EACH (carried, &vectoriser->carried)
        if (carried->phi->destination == value) return carried;
    return NULL;
}

// vectorise-strides.c
// Adds a guard: unless `a condition b` holds, only the scalar loop runs.
void require(Vectoriser *vectoriser, Condition condition, Location *a, Location *b);
Stride stride_of(Vectoriser *vectoriser, Location *value);
// These three take a value with a steady stride: in the first round, in the first lane, and what it gains each round.
Location *value_at_start(Vectoriser *vectoriser, Location *value);
Location *value_in_first_lane(Vectoriser *vectoriser, Location *value);
Location *gain_per_round(Vectoriser *vectoriser, Location *value);
// Lowers `count` to the rounds in which `a condition b` holds.
void limit_rounds(Vectoriser *vectoriser, Condition condition, Location *a, Location *b);

// vectorise-values.c
uint32_t lane_size_for(const Vectoriser *vectoriser, Storage storage);
Lane lane_for(const Vectoriser *vectoriser, Storage storage);
// What holds `lane_count` lanes of this size.
Storage storage_for(const Vectoriser *vectoriser, uint32_t size);
// The value in all the lanes.
Location *widen(Vectoriser *vectoriser, Location *value);
// VECTOR_MIN or VECTOR_MAX if that is what a select of integers computes. Else VECTOR_OPERATION_COUNT.
VectorOperation extreme_chosen_by(const Instruction *select);
// Cuts each lane to half its size.
Location *halve_lanes(const Vectoriser *vectoriser, Location *vector, uint32_t size);
// The lanes, of `size` bytes, whose rounds run the block. Null for all.
Location *block_mask(Vectoriser *vectoriser, const Block *block, uint32_t size);

// vectorise-memory.c
void widen_load(Vectoriser *vectoriser, const Instruction *load);
void widen_store(Vectoriser *vectoriser, const Instruction *store);
void guard_against_overlap(Vectoriser *vectoriser);
