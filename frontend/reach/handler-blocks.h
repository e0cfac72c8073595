// Which blocks of a function an interrupt handler can run and come back from.
#pragma once

#include "ir/function.h"

// A bit for each of the first 64 parameters of a function: whether it is known to be zero.
typedef uint64_t ZeroParameters;

// Each has an entry for each id.
typedef struct HandlerBlocks {
    // A block does not run if it can only end in a throw, or if a test of a value that is zero leads past it. So a
    // number can be formatted where there is no format.
    bool *runs;
    bool *is_zero_variable, *is_addressed_slot;
} HandlerBlocks;

HandlerBlocks find_handler_blocks(Arena *arena, const Function *function, ZeroParameters zeros);
// What a call in that function tells its callee.
ZeroParameters zero_arguments(const HandlerBlocks *blocks, const Instruction *call);
