// What PENCIL_GC_STRESS adds to a collection, between marking and freeing.
#pragma once

#include <stdbool.h>

enum { POISON_BYTE = 0xdb }; // Eight of them are no address, so following a freed object's fields faults.

// Aborts if a marked object refers to one that is not marked, which is what a missing write barrier leaves behind.
void verify_heap(void);
// Overwrites every unmarked cell, and the first block of every unmarked large object.
void poison_garbage(bool is_full);
