// Checks the rules that ir/function.h, ir/location.h and ir/opcode.h state.
#pragma once

#include "ir/function.h"

// Returns null, or a sentence in `scratch` that names the first broken rule, its block and its instruction.
const char *verify_function(const Function *function, Arena *scratch);
