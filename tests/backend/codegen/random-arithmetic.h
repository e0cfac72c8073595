// Random modules of IR text that press on the code generator: every arithmetic opcode and addressing form, more live
// variables than registers, nested loops, and calls with arguments on the stack and several results.
#pragma once

#include "abi/image.h"
#include "base/buffer.h"

// The last function is `Main(m: byref, a: i8, b: i8, n: i4) -> i8`. It touches this many bytes at `m`.
enum { RANDOM_MEMORY_BYTES = 512 };
void write_random_arithmetic(Buffer *text, uint64_t seed, CpuLevel cpu_level);
