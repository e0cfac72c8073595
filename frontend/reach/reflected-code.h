// The code that an open program will probably run through reflection, and so had better compile ahead of time. A wrong
// choice costs only time or size.
#pragma once

#include "frontend/load/sources.h"
#include "ir/function.h"

// The methods that the callee of this instruction says it may call, by a DynamicallyAccessedMembers attribute on a
// parameter or a type parameter. That is how containers take their services. Each is given only once in a build.
MethodList find_reflected_methods(Frontend *frontend, const Instruction *call, Arena *arena);
// Few people write methods that are never to run, so those of the input that nothing calls are probably for reflection.
MethodList find_own_methods(Frontend *frontend, Arena *arena);
