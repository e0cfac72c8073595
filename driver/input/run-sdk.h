// Runs the SDK's programs.
#pragma once

#include "driver/options.h"

// Runs `dotnet` in a folder, with these arguments and no input, and appends both of its output streams to `output`.
// Returns whether it exited with 0. If it cannot start, that is an error about the input.
bool run_dotnet(const Options *options, const char *folder, const StringList *arguments, Buffer *output,
                Diagnostics *diagnostics);

// Appends each string up to a null.
void add_arguments(Arena *arena, StringList *arguments, ...) __attribute__((sentinel));
