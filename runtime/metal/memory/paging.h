// The page tables. The first 4 GB and all memory above are at their own addresses, but for the page at zero.
// Sizes and addresses are whole pages. A change fails, perhaps part way, if there is no memory for a table.
#pragma once

#include "runtime/metal/instructions.h"

// What one entry of the top table covers. The collector's heap has one to itself, far above any physical address.
#define HEAP_WINDOW_SIZE (UINT64_C(1) << 39)
#define HEAP_WINDOW (254 * HEAP_WINDOW_SIZE)
#define NOT_MAPPED UINT64_MAX

// Bits of an entry.
enum { PAGE_WRITABLE = 1 << 1 };

bool paging_start(void);
bool paging_map(uint64_t address, uint64_t physical, uint64_t size, uint64_t flags);
// Maps, for writing, the pages that hold any range of physical addresses at those same addresses.
bool paging_map_in_place(uint64_t start, uint64_t size);
bool paging_unmap(uint64_t address, uint64_t size);
// The physical address of any address, or NOT_MAPPED.
uint64_t paging_translate(uint64_t address);
