// The code that an open program will probably run through reflection, and so had better compile ahead of time. A wrong
// choice costs only time or size.
#pragma once

#include "frontend/load/sources.h"
#include "ir/function.h"

// Adds the types whose constructors the callee of this instruction says that it may call, by a
// DynamicallyAccessedMembers attribute on a parameter or a type parameter. That is how containers take their services.
void find_constructed_arguments(Frontend *frontend, const Instruction *call, TypeList *types, Arena *arena);
// Those that are not static.
MethodList constructors_of(Frontend *frontend, Type *type, Arena *arena);
