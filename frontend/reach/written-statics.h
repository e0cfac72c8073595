// Finds the `static readonly` fields that were taken for constants, but that the closed program may write all the same:
// through Unsafe.AsRef, a pointer or an UnsafeAccessor, or with a plain store, which only C# forbids.
#pragma once

#include "frontend/load/sources.h"

// Adds their names, copied into the arena.
void find_written_statics(Frontend *frontend, StringList *names, Arena *arena);
