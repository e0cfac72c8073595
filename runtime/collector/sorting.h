// After marking, frees each empty block and offers each sparse one to the allocator, which finds and zeroes the free
// cells. It keeps the count of old bytes.
#pragma once

#include <stdbool.h>

// After a young collection, only the blocks that were allocated from can have changed.
void sort_blocks(bool is_full);
