// The control flow of a body that is being imported: which blocks there are, what the stack holds on entry to each,
// and their handlers. Only blocks that a live branch leads to are made.
//
// A finally is imported twice. Its normal copy is entered by `leave`, with a number that says where to go afterwards.
// Its cleanup copy is the handler. Each copy is a Context, with blocks and inner handlers of its own.
#pragma once

#include "frontend/import/stack.h"
#include "frontend/import/tokens.h"

typedef struct Context Context;

// A block to import, which starts at an instruction.
typedef struct Entry {
    Block *block;
    uint32_t index;
    Context *context;
    Value *stack;
    uint32_t depth;
    bool is_merge; // Its stack is in variables that each predecessor assigns.
} Entry;

typedef struct Flow {
    Builder *builder;
    const CilBody *body;
    Method *owner; // Of the body. It differs from the builder's method in a filter.
    Tokens tokens;
    Slot *shared;
    Handler *filter_guard; // Set in a filter.
    Context *context;
    uint32_t index; // Of the current instruction.
    VECTOR(Entry *) pending;
    VECTOR(Context *) contexts;
    // Where a later predecessor brings a wider number than the first did, the import must start again.
    // This map, which lasts from one attempt to the next, says which entries of the stack to widen, and to what.
    Map *widened;
    bool must_restart;
} Flow;

// The function that the filter of one of the method's clauses becomes.
Method *filter_method(Frontend *frontend, Method *owner, uint32_t clause);

// Jumps from the current block to the first instruction.
void flow_begin(Flow *flow, uint32_t index);
// Starts the next block, with its stack, and returns false when there is none.
bool flow_next_block(Flow *flow);
void flow_end(Flow *flow);

// The block of a branch's target, having passed it the stack. Null after an error.
Block *flow_target(Flow *flow, uint32_t index);
void import_leave(Flow *flow, uint32_t index);
void import_end_finally(Flow *flow);
void import_rethrow(Flow *flow);
