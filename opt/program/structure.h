// Writes down all of a function that its machine code depends on, except which methods it calls. Names, the ids of
// variables and blocks, and the types that only annotate are left out.
#pragma once

#include "ir/function.h"

typedef struct Structure {
    IndexList words;  // Equal for two functions only if they do the same, given callees that do.
    IndexList traces; // What stack traces call the function, and the code that was inlined in it.
    MethodList callees;
    bool may_be_traced; // The function may be on the stack when a trace is taken, whatever its callees do.
} Structure;

Structure structure_of(const Function *function, Arena *scratch);
