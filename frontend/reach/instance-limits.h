// Generic code multiplies: each instance that it makes calls further instances and has virtual methods, and few of
// those ever run. So an open program compiles only the first so many of a kind ahead of time, which are those nearest
// to its start. A very large one also stops short of all that it could reach.
#pragma once

#include "frontend/load/sources.h"

// Whether anything may be left to the late compiler for being unlikely to run.
bool has_limits(const Program *program);
// Whether the virtual methods of a type, of which `maker` makes an object, are left to the late compiler.
bool leaves_type_late(Frontend *frontend, const Type *type, const Method *maker);
// Each instance of a generic virtual method would take a slot in every type that has it. These say whether one is to be
// searched instead, as soon as it is called or once it has many targets.
bool leaves_selector_late(Frontend *frontend, const Method *method);
bool is_too_wide(const Program *program, const Selector *selector);
// Whether this target of a virtual call is one more instance of a method that has several, which makes it less likely.
bool is_one_of_many(Frontend *frontend, const Method *target);
// Whether this target of a virtual call is left late, or this method that only reflection would call.
bool leaves_target_late(Frontend *frontend, const Method *target);
// Whether the callee of a direct call is.
bool leaves_callee_late(Frontend *frontend, const Method *callee, bool is_pressing);
// Whether a call of this instance should go to a shared body, if there is one.
bool prefers_sharing(const Frontend *frontend, const Method *callee);
// Counts a method that is compiled ahead of time towards the limits.
void count_compiled(Frontend *frontend, uint32_t instruction_count);
bool is_half_full(const Frontend *frontend);
