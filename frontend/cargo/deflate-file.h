// Makes the packed form of a file, which frontend/read/packed-file.h describes and reads.
#pragma once

#include "base/buffer.h"
#include "frontend/read/metadata.h"

// `tables` are the TABLE_COUNT that lie in the file, or null. The result is the same on any number of threads.
Buffer deflate_file(Cursor file, const TableLayout *tables, uint32_t thread_count, Arena *arena);
// A hash of all that the result depends on.
uint64_t deflation_key(Cursor file);
