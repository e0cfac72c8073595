// Calls and thread state.
//
// Managed calls follow the System V ABI for scalars, so C and managed code call each other directly, except that:
// - r15 always holds the ThreadState. The runtime is compiled to leave it alone.
// - There may be up to four results: integers in rax, rdx, rcx and r8, floats in xmm0 to xmm3.
// - Integers narrower than 32 bits are already extended to 32. The upper half of a 32-bit value's register is not
//   to be trusted across a call.
// - Nothing uses the red zone.
// - r11 is the scratch register of abi/late.h.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    LARGEST_INLINE_ALLOCATION = 256,
    // After it stores a reference at an address, code sets cards[(uint32_t)address >> CARD_SHIFT] to 1. Addresses
    // 4 GB apart share a card, so the barrier takes any address, in the heap or not, without a test.
    CARD_SHIFT = 9,
    // Thread statics follow the ThreadState at this offset. They start zeroed, and the collector takes any word of them
    // for a reference.
    THREAD_STATICS_OFFSET = 2048,
    // An access to an address below this faults, and the runtime turns the fault into a NullReferenceException.
    NULL_PAGE_SIZE = 4096,
};

// Zeroed memory for objects of one size. Code takes `cursor` if cursor + size <= limit, and stores the header.
typedef struct AllocationRun {
    uint8_t *cursor;
    uint8_t *limit;
} AllocationRun;

// The runtime keeps its own state for the thread between this and THREAD_STATICS_OFFSET.
typedef struct ThreadState {
    uint8_t *cards;
    AllocationRun runs[LARGEST_INLINE_ALLOCATION / 8 - 1]; // By size / 8 - 2.
} ThreadState;
