// Finds files, and maps them into memory for reading.
#pragma once

#include "base/arena.h"
#include "base/cursor.h"

// Returns null, or why the file cannot be mapped. `*bytes` starts zeroed, and stays so for an empty file.
const char *map_file(const char *path, Cursor *bytes);
void unmap_file(Cursor bytes);
// The path of the file in that folder, whatever its letter case. Null if there is none.
const char *find_file(Arena *arena, const char *folder, const char *file_name);
