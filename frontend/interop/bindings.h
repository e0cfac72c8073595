// Settles where the function of a P/Invoke is: in the runtime, in linked code, or in a library that is loaded later.
#pragma once

#include "frontend/load/definitions.h"
#include "frontend/load/problem.h"

typedef enum BindingKind {
    BINDS_TO_NOTHING, // It is one of .NET's own that the runtime lacks, or the target has no libraries.
    BINDS_TO_SYMBOL,  // A native symbol.
    BINDS_AT_RUN_TIME,
    BINDS_TO_PROBLEM,
} BindingKind;

typedef struct Binding {
    BindingKind kind;
    const char *library, *symbol;
    const Problem *problem;
    const char *thrower; // If set, this method of Pencil.NativeLibraries throws for the problem what .NET would.
} Binding;

Binding bind_platform_invoke(Frontend *frontend, const MethodDefinition *definition);
// For an open program: fills in `linked_symbols` from the P/Invokes of all assemblies that have been opened.
void list_linked_symbols(Frontend *frontend);
