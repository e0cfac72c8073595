// Decides whether all that a program's reflection can ask for is known, so that the program can stay closed.
#pragma once

#include "frontend/intrinsics/markers.h"
#include "frontend/reflection/demands.h"

// A call into the core library that may ask for anything.
typedef struct UnprovedCall {
    const Method *caller; // Null if the runtime or reflection itself makes the call.
    const Method *callee;
    bool has_unknown_type; // It could be proved, if the type that it is given were known.
} UnprovedCall;

typedef struct Proof {
    Demands demands;
    VECTOR(UnprovedCall) unproved; // The nearest to the user's code first. Empty if the proof holds.
} Proof;

// Whether one of these markers, which are those that have been reached, calls for a proof.
bool needs_proof(Method *const *markers);
// Looks at what has been reached so far. A call that is unproved stays so, but more code may bring more demands.
// `invoked` has the methods that reflection can run.
Proof prove_closed(Frontend *frontend, Method *const *markers, const MethodList *invoked, Arena *arena);
