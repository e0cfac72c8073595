// The bodies of methods that have no CIL. Each takes a builder that has no function yet.
#pragma once

#include "frontend/import/builder.h"

// For METHOD_UNBOX, METHOD_OPEN_DELEGATE, METHOD_MULTICAST and METHOD_NO_TARGET.
void build_thunk(Builder *builder);
// Runs the method's CIL while it holds the lock of `this` or of its type.
void build_synchronized(Builder *builder);
// Gives the method its own expansion as a body. Returns false, with no function, if it has none.
bool build_expansion(Builder *builder);
// Hands the arguments to a method whose parameters and result are stored alike. If they are not, that is an error.
void build_forwarder(Builder *builder, Method *target);
void build_unsupported(Builder *builder, const Problem *problem);
// It returns nothing, or false.
void build_empty(Builder *builder);
// Runs the static constructor of its argument, if that is in the TypeList that is the method's `detail`.
void build_initializer_switch(Builder *builder);
// These return the address of that `detail`: a Data, and a Method or null.
void build_data_address(Builder *builder);
void build_function_address(Builder *builder);
