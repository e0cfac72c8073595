// Gives methods their bodies, from CIL, from a stub or from the compiler itself.
#pragma once

#include "frontend/load/loader.h"

// As Loader.load_body. Null for a native method, and after an error.
Function *load_body(void *context, Method *method);
// Frees the bodies that rest on what reachability has since found to be false, and gives their methods.
MethodList drop_stale_bodies(Frontend *frontend);
// For a marker whose body waits for the end of reachability. It is null if it was not reached.
void load_late_body(Frontend *frontend, Method *marker, void (*generate)(Builder *), const void *detail);
// What a static method of the library without parameters returns, if that is always one constant. Otherwise null.
// Feature switches, hardware tests and messages fold this way.
const Location *constant_result(Frontend *frontend, Method *method);
