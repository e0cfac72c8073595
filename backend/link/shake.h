// Finds what the entry point still reaches once the optimiser has inlined, devirtualised and folded.
#pragma once

#include "abi/helpers.h"
#include "backend/link/runtime-object.h"
#include "base/bitset.h"

// A selector that is still called, with the targets whose types are kept.
typedef struct Dispatch {
    Selector *selector;
    TargetList targets;
} Dispatch;

typedef VECTOR(Dispatch *) DispatchList;

// Each list is in the order of discovery.
typedef struct Kept {
    MethodList methods;      // Those with a body.
    MethodList late_methods; // Those that are left to the late compiler.
    StringList late_symbols; // The functions that late code can call by name.
    TypeList types;          // Those that may need a descriptor, with all that their descriptors name.
    Bitset tested_types;     // By id: those that code casts to.
    VECTOR(Data *) data;
    DispatchList dispatches;
    VECTOR(const RuntimeSection *) sections;
    BytesMap exports; // Every Method with an export symbol, kept or not.
} Kept;

const char *symbol_of_helper(Helper helper);

// Every helper counts as reached, because which of them the code calls is known only once it has been generated, and
// that needs type numbers and selector slots. A symbol that nothing defines is passed over.
Kept shake_program(Arena *arena, const Program *program, const Runtime *runtime);
