// Checks that a kernel's interrupt handlers cannot allocate, once reachability has found all that they can call.
#pragma once

#include "frontend/load/sources.h"

// A handler cannot wait for the late compiler. So in an open kernel, each method that makes one joins the program's
// kept methods, whether or not anything is seen to call it. If there is one, no method is forced late.
void keep_handler_makers(Frontend *frontend);

// Reports an error, with the chain of calls, if a handler could allocate. Otherwise it completes the body of
// Interrupts.PrepareHandlers.
void check_interrupt_handlers(Frontend *frontend);
