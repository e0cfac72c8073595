// The register allocator's state, shared by its files.
//
// It scans the blocks once, in machine->order. A variable's interval is split wherever it loses or changes its
// register, and gets another at its next use. A live variable that has no register is up to date at its home.
#pragma once

#include "backend/codegen/machine.h"

// Which variable is in which register at one point.
typedef struct RegisterFile {
    Register holders[FIRST_VARIABLE];
    RegisterSet occupied;
    RegisterSet stored; // Their variables are up to date at home as well.
} RegisterFile;

// A use or a definition.
typedef struct Occurrence {
    uint32_t position;
    double weight_before; // The summed frequency of the earlier ones.
} Occurrence;

// What the allocator knows of a variable.
typedef struct Interval {
    Register reg;       // Now, or NO_REGISTER.
    Register preferred; // The first that it was given, or its register at the header of the latest loop.
    Register hint;      // A register that it will be needed in, or a variable that it will turn into.
    uint32_t definition_count, occurrence_count;
    Occurrence *occurrences; // By position, and one more to end the sums.
    double definition_weight, eviction_weight, call_weight;
    const MachineBlock *live_in; // The latest block that mark_live_in found the variable to be live into.
} Interval;

// A store to a variable's home at an eviction, or the place for one after a definition.
typedef struct StoreSite {
    MachineBlock *block;
    MachineInstruction *instruction;
    Register variable, reg;
} StoreSite;

typedef struct Allocator {
    Machine *machine;
    Interval *intervals;           // By variable.
    RegisterFile *entries, *exits; // By block id.
    RegisterFile file;
    MachineBlock *block;
    MachineInstruction *instruction; // Moves go before it.
    CallSite *loop_site;             // That of the block, while it lasts.
    RegisterSet used;                // Anywhere so far.
    VECTOR(StoreSite) evictions, definitions;
} Allocator;

static inline RegisterSet registers_for(const Allocator *allocator, const Variable *variable) {
    return allocator->machine->registers.by_class[variable->is_float ? FLOAT_CLASS : INTEGER_CLASS];
}

// intervals.c
void build_intervals(Allocator *allocator);
double weight_in_loop(const Interval *interval, const MachineLoop *loop);
// How much it would hurt to take the variable's register at the current instruction.
double keeping_priority(const Allocator *allocator, Register variable);
// The best of the `free` registers for a variable. `suggested` would save a move.
Register choose_register(const Allocator *allocator, Register variable, RegisterSet free, Register suggested);

// allocate.c
void occupy_register(Allocator *allocator, Register reg, Register variable, bool is_stored);
// Stores a variable from `reg` to its home, before the current instruction.
void store_variable(Allocator *allocator, Register variable, Register reg);

// allocate-edges.c
// Fills the empty allocator->file for the start of the current block.
void choose_entry_registers(Allocator *allocator);
// Inserts the moves that take each block's exit to the entries of its successors.
void resolve_edges(Allocator *allocator);
