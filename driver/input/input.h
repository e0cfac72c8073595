// Turns what the user names as INPUT into an assembly.
#pragma once

#include "driver/options.h"

// Fills in the last fields of the options, and the default output. Returns false after an error.
bool prepare_input(Options *options, Diagnostics *diagnostics);
// Each message that starts with the path of the assembly then starts with the input, which is what the user knows.
void name_input_in_messages(const Options *options, Diagnostics *diagnostics);
