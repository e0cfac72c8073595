// Works out which kinds of object flow into each field, parameter and result of a complete program, and so which
// targets its virtual calls and its delegates are likely to have. It does not see what reflection, native code and late
// code do, so all that it says is a hint.
#pragma once

#include "ir/function.h"

typedef struct Flow Flow;

// It reads the bodies of these methods, and keeps nothing of them.
Flow *flow_new(const Program *program, const MethodList *methods, Arena *arena);
// For a virtual or indirect call in the body of `caller`, or inlined there. It gives none if there may be more than a
// few.
TargetList flow_likely_targets(const Flow *flow, const Method *caller, const Instruction *call);
// The target of the delegate that this instruction allocates, or null.
Method *new_delegate_target(const Instruction *made);
