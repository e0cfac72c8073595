// The files that the SDK looks for by name in a project's folder and in each one above it. Folders are absolute, and
// have no final slash.
#pragma once

#include "base/vector.h"

// Each of the names in the folder and in those above it. The nearest come first.
StringList paths_around(Arena *arena, const char *folder, const char *const *names, size_t count);
// Each path that the SDK tries, whether or not a file is there. Those of NuGet are left out.
StringList settings_around(Arena *arena, const char *folder);
// Likewise for the configuration of NuGet, which has files for the user and the machine too.
StringList nuget_settings_around(Arena *arena, const char *folder);
// The folder from which MSBuild imports a user's own files into every project.
const char *user_extensions_folder(Arena *arena);
