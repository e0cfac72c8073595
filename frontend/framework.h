// Finds the installed .NET 10 class library.
#pragma once

#include "base/arena.h"

enum { FRAMEWORK_VERSION = 10 };

// The folder of the newest version under DOTNET_ROOT, else of the `dotnet` on PATH, else in the usual places. Or null.
const char *find_framework(Arena *arena);
