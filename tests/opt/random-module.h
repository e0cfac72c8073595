// Random modules of IR text that always end and touch only memory of their own.
#pragma once

#include "base/buffer.h"

// The last function is `Main(o: Cell, p: Cell, a: int[], r: byref, n: i4) -> i4`. `o` and `a` must not be null, and
// `r` must point to an int. A Cell holds no references, and fits in RANDOM_CELL_BYTES.
enum { RANDOM_CELL_BYTES = 48 };
void write_random_module(Buffer *text, uint64_t seed);
