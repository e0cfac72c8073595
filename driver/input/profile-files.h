// Reads the files that --profile names.
#pragma once

#include "driver/options.h"

// Sets the options' profile, if they name any file, and refuses --instrument for an output that could not write one.
void read_profiles(Options *options, Diagnostics *diagnostics);
