// A .NET tool's .nupkg as the input. The folder of the target framework that suits best is unpacked into the cache.
#pragma once

#include "driver/options.h"

// Sets the options' assembly, and names the program after the tool's command.
void unpack_tool(Options *options, Diagnostics *diagnostics);
