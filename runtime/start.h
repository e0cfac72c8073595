// Starts the program on the calling thread.
#pragma once

#include <stdint.h>

// The platform's entry point calls this, once the image is relocated and it handles faults.
_Noreturn void runtime_run(int argument_count, char **arguments);
_Noreturn void pencil_exit(int32_t status);
