// The sizes of the cells that small objects live in.
#pragma once

#include "abi/thread.h"

enum {
    BLOCK_SHIFT = 14,
    BLOCK_SIZE = 1 << BLOCK_SHIFT,
    LARGEST_CELL = BLOCK_SIZE / 2,

    // One for each multiple of 8.
    INLINE_CLASS_COUNT = LARGEST_INLINE_ALLOCATION / 8 - 1,
    // One for each of these numbers of cells in a block: 56, 48, 40, 32, 28, 24, 20, then 16 down to 2.
    MEDIUM_CLASS_COUNT = 22,
    // Cells of 32, 64, 128 and 256 bytes for objects with finalizers. A pointer to a cell is also one past the end of
    // the cell before, so in a frame that is read conservatively a neighbour would delay an object's finalizer.
    FIRST_FINALIZABLE_CLASS = INLINE_CLASS_COUNT + MEDIUM_CLASS_COUNT,
    CLASS_COUNT = FIRST_FINALIZABLE_CLASS + 4,
};

// The size is a multiple of 8, from 16 to LARGEST_CELL.
static inline uint32_t class_of_size(uint32_t size) {
    if (size <= LARGEST_INLINE_ALLOCATION) return size / 8 - 2;
    uint32_t cells = BLOCK_SIZE / size;
    uint32_t rank = cells <= 16 ? cells - 2 : cells <= 32 ? 10 + cells / 4 : 14 + cells / 8;
    return FIRST_FINALIZABLE_CLASS - 1 - rank;
}

// The cell is larger than the object, so that no pointer to another cell keeps it from its finalizer.
static inline uint32_t class_of_finalizable_size(uint32_t size) {
    if (size >= LARGEST_INLINE_ALLOCATION) return class_of_size(size + 8);
    return FIRST_FINALIZABLE_CLASS + (size >= 32) + (size >= 64) + (size >= 128);
}

static inline uint32_t size_of_class(uint32_t size_class) {
    if (size_class < INLINE_CLASS_COUNT) return (size_class + 2) * 8;
    if (size_class >= FIRST_FINALIZABLE_CLASS) return 32U << (size_class - FIRST_FINALIZABLE_CLASS);
    uint32_t rank = FIRST_FINALIZABLE_CLASS - 1 - size_class;
    uint32_t cells = rank <= 14 ? rank + 2 : rank <= 18 ? (rank - 10) * 4 : (rank - 14) * 8;
    return BLOCK_SIZE / cells & ~7U;
}
