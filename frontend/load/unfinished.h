// A type that a TypeBuilder has not created yet can already be named by the signatures of others.
//
// Until then it is like a missing type: it has a problem, which the types that are made of it share. But it has its
// identity from the start, and the problem passes.
#pragma once

#include "frontend/load/sources.h"

// Gives the definition its passing problem.
void await_definition(Definition *definition);
// For a type that is made of others. If it has a passing problem, it is looked at again when that has passed.
void await_parts(Frontend *frontend, Type *type);
// The definition that the problem waits for, or once did. Null for any other problem, and for none.
Definition *awaited_by(const Frontend *frontend, const Problem *problem);
// Whether it waits for one that is still unfinished.
bool is_awaiting(const Frontend *frontend, const Problem *problem);
// Reads the definition's rows, which are now complete, and takes the problem from all that had it.
void finish_definition(Definition *definition);
