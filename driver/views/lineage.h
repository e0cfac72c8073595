// Follows each IR instruction of a method from pass to pass, so that a view can say which pass made it and which
// removed it. All lines that show one instruction, or the machine code selected for it, get the same `serial`.
//
// An instruction is known by its address, which the passes keep even when they move it or change its operands. Where
// the pipeline has copied the function between two passes, its text and its place in the CIL must do.
#pragma once

#include "ir/text/listing.h"

// It starts zeroed.
typedef struct Lineage {
    Listing *latest;
    uintptr_t function; // The address of the one that was last listed, which may have been freed.
    uint32_t serial_count;
} Lineage;

// After a pass that has changed the function. The listing must last as long as the lineage.
void trace_pass(Lineage *lineage, Listing *listing, const Function *function, Arena *scratch);
// After one that has not, so that the listing reads like the latest.
void trace_idle_pass(Lineage *lineage, const Listing *listing, const Function *function);
// For a listing of machine code. A line that stands for no instruction of the IR keeps the serial 0.
void trace_selection(const Lineage *lineage, Listing *listing, const Function *function);
