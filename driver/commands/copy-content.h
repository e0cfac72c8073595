// Leaves beside the output of `pencil build` what the program reads at run time: its content and native libraries.
//
// A file that is there already is replaced, or removed once the program no longer has it, only if pencil wrote it for
// the same input and nobody has changed it since. A record in the cache shows that. Any other stays, with a warning.
#pragma once

#include "driver/options.h"

// Returns the absolute paths of the files and folders that it has made.
StringList copy_content(const Options *options, Diagnostics *diagnostics);
