// For Pencil.Metal: changes to any page table, and roots that share the kernel's pages.
#include "runtime/metal/memory/pages.h"
#include "runtime/metal/memory/paging.h"

#include <string.h>

// The entries of a root that are its own. AddressSpace in Pencil.Metal has the addresses that they cover.
enum { FIRST_OWN_ENTRY = 32, OWN_ENTRIES_END = HEAP_WINDOW / HEAP_WINDOW_SIZE, LEVELS_BELOW_ROOT = 3 };

int32_t pencil_map_pages(uint64_t *root, uint64_t address, uint64_t physical, uint64_t size, uint64_t flags) {
    return paging_map(root, address, physical, size, flags);
}

int32_t pencil_unmap_pages(uint64_t *root, uint64_t address, uint64_t size) {
    return paging_unmap(root, address, size);
}

void pencil_find_mapping(const uint64_t *root, uint64_t address, Mapping *mapping) {
    *mapping = paging_find(root, address);
}

uint64_t pencil_no_execute_bit(void) { return no_execute_bit; }

// Null if there is no memory.
uint64_t *pencil_new_root(void) {
    uint64_t *root = (uint64_t *)pages_take(PAGE_SIZE, PAGE_SIZE, PREFER_HIGH);
    if (!root) return NULL;
    memcpy(root, kernel_root, PAGE_SIZE);
    memset(root + FIRST_OWN_ENTRY, 0, (OWN_ENTRIES_END - FIRST_OWN_ENTRY) * sizeof *root);
    return root;
}

static void free_table(uint64_t *table, size_t first, size_t end, int levels_below) {
    for (size_t i = first; levels_below && i < end; i++)
        if ((table[i] & (PAGE_PRESENT | PAGE_IS_LARGE)) == PAGE_PRESENT)
            free_table(table_of(table[i]), 0, TABLE_ENTRY_COUNT, levels_below - 1);
    pages_give((uintptr_t)table, PAGE_SIZE);
}

// No core is using it.
void pencil_free_root(uint64_t *root) { free_table(root, FIRST_OWN_ENTRY, OWN_ENTRIES_END, LEVELS_BELOW_ROOT); }
