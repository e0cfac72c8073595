// What linked code can take from the shared C library, or from a kernel's runtime.
#pragma once

#include "backend/native/linked-state.h"

// By name, each Import of the list. Those of one variable are a ring of aliases.
BytesMap read_offered_imports(Arena *arena, const char *list);
// One of the standard C functions that a kernel's runtime has, or null.
const RuntimeSymbol *kernel_function(Arena *arena, const Runtime *runtime, const char *name);
