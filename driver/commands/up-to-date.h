// Tells whether an output is what compiling the input again would give.
#pragma once

#include "driver/compilation.h"
#include "driver/input/stamp.h"

// Text that differs whenever the options would change the output's bytes.
const char *describe_settings(const Options *options, Arena *arena);
// False with any flag that is about the compilation itself, such as --stats.
bool is_up_to_date(const Options *options, Stamp *stamp);
// Starts the stamp. Call it before the compilation.
void start_record(const Options *options, Stamp *stamp);
// Adds all that the compilation has read, and writes the stamp. The caller has added the outputs.
void record_compilation(Compilation *compilation, Stamp *stamp);
