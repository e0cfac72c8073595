// Starts the program on the calling thread.
#pragma once

#include "runtime/thread.h"

// The platform's entry point calls this, once the image is relocated and it handles faults.
_Noreturn void runtime_run(int argument_count, char **arguments);
// Its two steps, for a library. The first gives the Thread of the caller.
Thread *runtime_initialize(void);
int32_t runtime_call_main(Thread *thread, int argument_count, char **arguments);
_Noreturn void pencil_exit(int32_t status);
