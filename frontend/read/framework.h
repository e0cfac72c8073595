// Finds the installed .NET, and its class library for .NET 10.
#pragma once

#include "base/arena.h"

enum { FRAMEWORK_VERSION = 10 };

// The folder in which the `dotnet` on PATH keeps its `sdk` and `shared`. Null if there is no such command.
const char *find_dotnet_root(Arena *arena);
// The path of the newest entry of the folder that is named like 10.0.1, or null.
const char *newest_version_in(Arena *arena, const char *folder);
// The folder of the newest version under DOTNET_ROOT, else of the `dotnet` on PATH, else in the usual places. Or null.
const char *find_framework(Arena *arena);
// The folder of a framework such as Microsoft.AspNetCore.App, in the installation that has the folder `core`. It is the
// newest for .NET 10, else the newest with the major number of `version`. Or null.
const char *find_upper_framework(Arena *arena, const char *core, const char *name, const char *version);
