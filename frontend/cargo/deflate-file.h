// Makes the packed form of a file, which frontend/read/packed-file.h describes and reads.
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

// The result is the same on any number of threads.
Buffer deflate_file(Cursor file, uint32_t thread_count, Arena *arena);
// A hash of all that the result depends on.
uint64_t deflation_key(Cursor file);
