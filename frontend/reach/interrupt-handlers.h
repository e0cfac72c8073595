// Checks that a kernel's interrupt handlers cannot allocate, once reachability has found all that they can call.
#pragma once

#include "frontend/load/sources.h"

// Reports an error, with the chain of calls, if a handler could allocate. Otherwise it completes the body of
// Interrupts.PrepareHandlers.
void check_interrupt_handlers(Frontend *frontend);
