// A single C# file as the input. The SDK's compiler is run directly, which takes a fraction of MSBuild's time, with the
// settings of `dotnet run FILE.cs`. Unsafe code is allowed, and Pencil.Metal is referenced.
#pragma once

#include "driver/options.h"

// Whether a line starts with `#:`, as in `#:package`. Such a file is a project in itself, and needs MSBuild.
bool has_directives(const char *path, Diagnostics *diagnostics);
// Sets the options' assembly. The compiler's messages go to standard error as they are.
void compile_source_file(Options *options, Diagnostics *diagnostics);
