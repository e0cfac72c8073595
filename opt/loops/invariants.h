// Decides what in a loop gives the same result in every round, and may run once before it.
// A pass asks about the loop's instructions in reverse postorder, and marks those that it will move.
#pragma once

#include "opt/analysis/alias.h"
#include "opt/loops/loops.h"

typedef struct Invariants {
    Loops *loops;
    const Aliases *aliases;
    const Relations *relations;
    Shape shape;
    InstructionList writers; // The loop's instructions that write memory.
    bool knows_writers;      // The loop has few enough writers for that list to be whole.
    bool has_call;           // On a path that is not cold.
    Map moved, not_null;     // By variable id.
    // Once the loop is entered, control is sure to reach the current instruction, unless a call ends it.
    bool is_certain;
} Invariants;

Invariants invariants_new(Loops *loops, const Aliases *aliases, const Relations *relations, Shape shape);
bool is_invariant(const Invariants *invariants, const Location *value);
bool has_invariant_uses(const Invariants *invariants, Instruction *instruction);
// Whether a load of this memory before the loop cannot fault.
bool can_always_read(const Invariants *invariants, const Location *memory);
// Whether the instruction gives the same value in every round, cannot fault before the loop, and is worth a register.
bool can_move_out(const Invariants *invariants, Instruction *instruction);
void mark_moved(Invariants *invariants, const Instruction *instruction);
void mark_not_null(Invariants *invariants, const Location *value);
