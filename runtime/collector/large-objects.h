// Finds room for an object that is too large for a cell. It takes whole blocks, or shares a row of them with others of
// about its size if that wastes less.
#pragma once

#include "runtime/collector/heap.h"

// The caller holds the heap's lock. Gives null if memory is exhausted. The room counts as young.
uint8_t *take_large_room(size_t size, bool may_share);
// Needs no lock, but no collection may run between the two.
void zero_large_room(uint8_t *start, size_t size);
