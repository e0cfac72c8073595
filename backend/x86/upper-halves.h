// Keeps the upper halves of the vector registers from slowing the code that a function calls or returns to.
#pragma once

#include "backend/codegen/machine.h"

// The instructions must have their registers.
void clear_upper_halves(Machine *machine);
