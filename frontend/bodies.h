// Gives methods their bodies, from CIL, from a stub or from the compiler itself.
#pragma once

#include "frontend/loader.h"

// As Loader.load_body. Null for a native method, and after an error.
Function *load_body(void *context, Method *method);
// Frees the bodies that rest on what reachability has since found to be false, and gives their methods.
MethodList drop_stale_bodies(Frontend *frontend);
// Replaces the body of Intrinsics.RunStaticConstructor with one that knows these types.
void load_initializer_switch(Frontend *frontend, Method *method, const TypeList *types);
// What a static method of the library without parameters returns, if that is always one constant. Otherwise null.
// Feature switches, hardware tests and messages fold this way.
const Location *constant_result(Frontend *frontend, Method *method);
