// A single C# file as the input. The SDK's compiler is run directly, which takes a fraction of MSBuild's time, with the
// settings of `dotnet run FILE.cs`. Unsafe code is allowed, and Pencil.Metal is referenced.
#pragma once

#include "driver/options.h"

// Sets the options' assembly. The compiler's messages go to standard error as they are.
void compile_source_file(Options *options, Diagnostics *diagnostics);
