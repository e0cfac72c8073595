// Runs independent pieces of work on several threads.
#pragma once

#include "base/arena.h"

// `scratch` belongs to the calling thread and is reset after each piece.
typedef void ParallelWork(void *context, uint32_t index, Arena *scratch);

// Calls `work` once for each index below `count`, and returns when all are done. Indexes are started in rising order,
// so a piece may wait for one with a lower index.
void parallel_for(uint32_t thread_count, uint32_t count, ParallelWork *work, void *context);
