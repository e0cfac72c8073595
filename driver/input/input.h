// Turns what the user names as INPUT into an assembly.
#pragma once

#include "driver/options.h"

// Fills in the last fields of the options, and the default output. Returns false after an error.
bool prepare_input(Options *options, Diagnostics *diagnostics);
// A message that starts with the path of an assembly in the cache then starts with the input.
const char *in_terms_of_input(const Options *options, const char *message, Arena *arena);
