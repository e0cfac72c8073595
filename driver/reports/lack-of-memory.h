// Tells the user where a build ran out of memory, and what the program mostly consists of.
#pragma once

#include "ir/program.h"

// From now on, that message names the input, the phase and the program's largest generic families. All three must
// outlive the build, or the next call. With a null program, the message is the plain one again.
void watch_memory(const char *input, const char *phase, const Program *program);
