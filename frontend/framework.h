// Finds the installed .NET 10 class library.
#pragma once

#include "base/arena.h"

// The folder of the newest version under DOTNET_ROOT, else of the `dotnet` on PATH, else in the usual places. Or null.
const char *find_framework(Arena *arena);
