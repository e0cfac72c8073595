// The files that the SDK looks for by name in a project's folder and in each one above it. Folders are absolute, and
// have no final slash.
#pragma once

#include "driver/input/stamp.h"

// Each path that it tries, whether or not a file is there. Those of NuGet are left out.
StringList settings_around(Arena *arena, const char *folder);
// Likewise for the configuration of NuGet, which has files for the user and the machine too.
StringList nuget_settings_around(Arena *arena, const char *folder);
// The folder from which MSBuild imports a user's own files into every project.
const char *user_extensions_folder(Arena *arena);

// The SDK writes the commit that is checked out into each assembly's informational version. This makes the stamp
// depend on it, and returns it. It is empty outside a repository, and null if only Git can tell.
const char *stamp_add_commit(Stamp *stamp, const char *folder);
