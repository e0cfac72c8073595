// Gives methods their bodies, from CIL, from a stub or from the compiler itself. This joins the parts from read/ to
// interop/ into a front end that loads and imports on demand. It needs nothing of reflection/, reach/ or debug/.
#pragma once

#include "frontend/load/sources.h"

// As frontend_open and frontend_close, but for a run without reachability.
Frontend *open_on_demand(Program *program, const FrontendOptions *options, Diagnostics *diagnostics);
void close_on_demand(Frontend *frontend);

// As Loader.load_body. Null for a native method, and after an error.
Function *load_body(void *context, Method *method);
// Imports the method, unless it has a body, and keeps the result in its source for the caller to simplify. If
// load_body is called first, that does so. Null if there is nothing to simplify.
const Function *load_unsimplified_body(Frontend *frontend, Method *method);
// Frees the bodies that rest on what reachability has since found to be false, and gives their methods.
MethodList drop_stale_bodies(Frontend *frontend);
// For a marker whose body waits for the end of reachability. It is null if it was not reached.
void load_late_body(Frontend *frontend, Method *marker, void (*generate)(Builder *), const void *detail);
