// Checks the rules that ir/function.h, ir/location.h and ir/opcode.h state.
#pragma once

#include "ir/function.h"

typedef struct Fault {
    const char *text;   // As verify_function gives it.
    const Block *block; // Either may be null.
    const Instruction *instruction;
} Fault;

Fault find_fault(const Function *function, Arena *scratch);
// Returns null, or a sentence in `scratch` that names the first broken rule, its block and its instruction.
const char *verify_function(const Function *function, Arena *scratch);
// If a rule is broken, prints the function and a message that says `when` ("after") which pass it was found, and
// aborts.
void verify_or_abort(const Function *function, const char *when, const char *pass, Arena *scratch);
