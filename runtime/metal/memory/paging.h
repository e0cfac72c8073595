// The page tables. The first 4 GB and all memory above are at their own addresses, but for the page at zero.
// Sizes and addresses are whole pages. A change fails, perhaps part way, if there is no memory for a table.
// A root is a top table.
#pragma once

#include "runtime/metal/processor/instructions.h"

// What one entry of the top table covers. The collector's heap has one to itself, far above any physical address.
#define HEAP_WINDOW_SIZE (UINT64_C(1) << 39)
#define HEAP_WINDOW (254 * HEAP_WINDOW_SIZE)
#define ADDRESS_BITS UINT64_C(0x000ffffffffff000)

// Bits of an entry.
enum { PAGE_PRESENT = 1, PAGE_WRITABLE = 1 << 1, PAGE_FOR_USER = 1 << 2, PAGE_IS_LARGE = 1 << 7 };
enum { TABLE_ENTRY_COUNT = 512 };

// What an address leads to. It is all zeros if that is nothing. Pencil.Metal mirrors it.
typedef struct Mapping {
    uint64_t physical;
    uint64_t size;  // From there to the end of its page.
    uint64_t flags; // As all levels together allow.
} Mapping;

// The one that the kernel starts with. The runtime maps only here, in entries of the root that are there before Main.
// So each copy of the root sees what it maps.
extern uint64_t *kernel_root __attribute__((visibility("hidden")));

static inline uint64_t *table_of(uint64_t entry) { return (uint64_t *)(entry & ADDRESS_BITS); }
static inline uint64_t *current_root(void) { return table_of(read_cr3()); }

bool paging_start(void);
bool paging_map(uint64_t *root, uint64_t address, uint64_t physical, uint64_t size, uint64_t flags);
// Maps, for writing, the pages that hold any range of physical addresses at those same addresses.
bool paging_map_in_place(uint64_t start, uint64_t size);
bool paging_unmap(uint64_t *root, uint64_t address, uint64_t size);
Mapping paging_find(const uint64_t *root, uint64_t address);
