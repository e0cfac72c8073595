// A project as the input. `dotnet build` compiles it, unless nothing has changed since the last time.
#pragma once

#include "driver/options.h"

bool is_project_file(const char *path);
// The one project file in the folder, or null after an error.
const char *find_project(const char *folder, Diagnostics *diagnostics);
// The input is a project file, or a C# file with directives. Sets the options' assembly, and what the project sets.
// MSBuild's messages go to standard error as they are.
void build_project(Options *options, Diagnostics *diagnostics);
