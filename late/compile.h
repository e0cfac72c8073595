// Takes one method from CIL to code that can run. Each of these is for the work of a request.
#pragma once

#include "late/memory.h"

void open_late_compiler(Late *late);
// As FrontendOptions.simplify.
void simplify_late(void *context, Function *function, Arena *scratch);

// Gives an address to call, which may be an entry that counts the calls of quick code. Null after a failure.
const void *make_callable(Late *late, Method *method);
// Gives where a call of the method can go for good, and compiles it if that has not been done. Null after a failure.
const void *compile_method(Late *late, Method *method);
// Compiles the method into a block that nothing knows of, which the caller may free. Null after a failure.
LateFunction *compile_apart(Late *late, Method *method);
// Compiles what must be ready by the end of a request.
void compile_urgent_methods(Late *late);
