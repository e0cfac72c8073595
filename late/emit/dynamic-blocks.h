// The blocks of code that belong to one dynamic method, and how long they live.
//
// The first is a stub, which jumps through a cell. The method and its filters follow by `next`, once they are compiled.
// Each has the same `keeper`: a weak handle of the method's DynamicCode, in corlib-stubs/Emit/DynamicCode.cs. A word of
// a stack or a trace that points into any of them keeps that object alive, and when it has died they are all freed.
#pragma once

#include "late/memory.h"

// These are for the work of a request.
void add_dynamic_block(LateFunction *stub, LateFunction *block);
// Makes the stub lead to the block that was added last, and gives its code.
const void *publish_dynamic_code(LateFunction *stub);
// Frees all but the stub.
void free_dynamic_code(LateFunction *stub);
