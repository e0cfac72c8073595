// Tells the code that usually runs from that which an open program leaves to the late compiler: the making of
// exceptions, their handling, and what runs only once an EventListener is there.
#pragma once

#include "ir/function.h"

typedef enum BlockUse { BLOCK_IS_RARE, BLOCK_IS_USUAL, BLOCK_IS_IN_LOOP } BlockUse;

// A BlockUse for each block, by id.
const uint8_t *find_block_uses(Arena *arena, const Function *function, bool are_throws_rare);
// Whether it has loops that mostly compute, and do not just call other methods.
bool has_busy_loop(const Function *function, const uint8_t *uses);
