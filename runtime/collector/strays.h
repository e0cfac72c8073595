// Objects never move, so a few survivors could hold a block for a size that is no longer wanted. Such a block is lent
// to another size. Its old objects stay as strays, and the cells that they overlap are passed over.
#pragma once

#include "runtime/collector/heap.h"

// The last marked object of the block that overlaps so many bytes from an offset in the heap, or null.
Object *marked_object_within(const uint64_t *marks, size_t offset, size_t size);

// Offsets in a block.
typedef struct Gap {
    uint32_t start, end;
} Gap;

// The first whole cells of this size that no old object overlaps, from an offset that is inside none. It is empty if
// there are no more.
Gap next_gap(const Block *block, uint32_t from, uint32_t cell_size);

// Gives the bytes of the block's old objects, and in `room` those of its free cells. It clears `has_strays` if the
// last of them has died.
uint32_t measure_strays(Block *block, uint32_t *room);

// Takes a sparse block that has room for cells of this class, or gives null. While memory can be had otherwise, it
// looks at only a few, of sizes that are not being made. The caller sets the block's class.
Block *borrow_block(uint32_t size_class, bool is_last_resort);
