// The instructions of Pencil.Metal. To the optimiser each is a call of a native function, so nothing moves across it.
// Selection then puts the instruction itself in place of the call.
#pragma once

#include <stdbool.h>

typedef struct Selection Selection;

bool is_privileged_instruction(const char *symbol);
// Returns false, and does nothing, if the current call is of something else.
bool select_privileged(Selection *selection);
