// The files that the SDK writes beside an assembly, for the `dotnet` host.
//
// NAME.runtimeconfig.json names the frameworks that it needs, and has its feature switches. NAME.deps.json lists its
// dependencies: those that differ by platform lie in folders of their own, and a library's stay in NuGet's folder.
#pragma once

#include "driver/options.h"

// Adds to the options' frameworks, references, native libraries, switches and sources. Neither file has to exist.
void read_app_files(Options *options, Diagnostics *diagnostics);
