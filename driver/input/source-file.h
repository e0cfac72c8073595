// A single C# file as the input, which is compiled as `dotnet run FILE.cs` would. Unsafe code is allowed, and
// Pencil.Metal is referenced.
#pragma once

#include "driver/input/stamp.h"
#include "driver/options.h"

// What follows the `#:` on each line that starts with one, as in "package Humanizer@3".
StringList read_directives(const char *path, Diagnostics *diagnostics);
// Runs the SDK's compiler directly, which takes a fraction of MSBuild's time, and sets the options' assembly. The
// compiler's messages go to standard error as they are. Returns false if the file needs MSBuild, because a file
// around it or a variable of the environment has settings for it.
bool compile_plain_source_file(Options *options, Diagnostics *diagnostics);

// The files that -r names or that its folders hold. The stamp gets them too.
StringList referenced_assemblies(const Options *options, Stamp *stamp);
// Whether the compiler's messages say so. Such a file is a library, which `pencil ir` can show and --emit can export.
bool lacks_main(const Buffer *messages);
