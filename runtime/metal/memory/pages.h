// Free physical memory. Each page is mapped at its own address. Sizes and addresses are whole pages.
#pragma once

#include "runtime/metal/processor/lock.h"

// The runtime's own needs prefer high addresses, which leaves the low ones to devices that reach only those.
typedef enum Preference { PREFER_LOW, PREFER_HIGH } Preference;

// It guards the free pages, the page tables and malloc's lists. Each function takes it itself.
extern Lock memory_lock __attribute__((visibility("hidden")));

// Returns false, and changes nothing, if some of it is free already.
bool pages_give(uint64_t start, uint64_t size);
// Consecutive pages that are not zeroed, or 0.
uint64_t pages_take(uint64_t size, uint64_t alignment, Preference preference);
// Likewise, from between two addresses.
uint64_t pages_take_within(uint64_t size, uint64_t lowest, uint64_t limit);
uint64_t pages_free_size(void);
