// Runs IR of any stage on real memory, to tell whether passes kept its meaning.
// It knows no types: every handler catches every exception, and a native method only records its arguments.
#pragma once

#include "ir/function.h"

typedef struct Machine {
    Arena *arena;
    Map statics;       // The bytes of each Data, by id.
    uint64_t log;      // A hash of the arguments of native calls.
    int64_t exception; // Zero, or the opcode that threw.
} Machine;

// Fills in `results`, or sets machine->exception.
void interpret(Machine *machine, const Function *function, const int64_t *arguments, int64_t *results);
