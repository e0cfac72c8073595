// A project as the input. `dotnet build` compiles it, unless it is certain that nothing has changed since the last
// time.
#pragma once

#include "driver/options.h"

bool is_project_file(const char *path);
// The one project file in the folder, or null after an error.
const char *find_project(const char *folder, Diagnostics *diagnostics);
// The input is a project file, or a C# file with these directives. Sets the options' assembly, and what the project
// sets. MSBuild's messages go to standard error as they are.
void build_project(Options *options, const StringList *directives, Diagnostics *diagnostics);
// Takes the settings of the project whose build has started pencil.
void take_msbuild_notes(Options *options, Diagnostics *diagnostics);
// pencil has written these, which is no reason to ask MSBuild again even if they lie in the project's folder.
void ignore_own_outputs(const Options *options, const StringList *paths, Diagnostics *diagnostics);
