// Contexts are threads that the program schedules itself. A switch hands the turn of one to another that is suspended,
// with the core that it is bound to.
#pragma once

#include "runtime/metal/kernel-thread.h"

// The caller of these holds the scheduler's lock.

// Suspends the running context for the one that a handler has chosen, if that is still possible.
bool switch_to_chosen(Core *core);
// Leaves nothing pointing at a context that ends. Gives the context that should have its turn, or null.
Thread *forget_context(Thread *thread);
