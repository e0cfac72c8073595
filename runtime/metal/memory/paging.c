// Four levels, with pages of 2 MB wherever they fit. See Intel's Software Developer's Manual, volume 3, "Paging".
#include "runtime/metal/memory/paging.h"

#include "runtime/metal/boot.h"
#include "runtime/metal/memory/pages.h"

#include <string.h>

#define ADDRESS_BITS UINT64_C(0x000ffffffffff000)

enum {
    PRESENT = 1,
    IS_LARGE = 1 << 7,
    ENTRY_COUNT = 512,
    INDEX_BITS = 9,
    TOP_SHIFT = 39,
    LARGE_SHIFT = 21,
    PAGE_SHIFT = 12
};

static uint64_t *top_table;

static uint64_t *table_of(uint64_t entry) { return (uint64_t *)(entry & ADDRESS_BITS); }

static uint64_t *new_table(void) {
    uint64_t *table = (uint64_t *)pages_take(PAGE_SIZE, PAGE_SIZE, PREFER_HIGH);
    return table ? memset(table, 0, PAGE_SIZE) : NULL;
}

// Makes the entry lead to a table. A large page becomes the small pages that it covered.
static bool open_entry(uint64_t *entry) {
    if ((*entry & (PRESENT | IS_LARGE)) == PRESENT) return true;
    uint64_t *table = new_table();
    if (!table) return false;
    for (uint64_t i = 0; (*entry & PRESENT) && i < ENTRY_COUNT; i++) table[i] = (*entry ^ IS_LARGE) + i * PAGE_SIZE;
    *entry = (uintptr_t)table | PRESENT | PAGE_WRITABLE;
    return true;
}

// The entry that covers 2 to the power of `last_shift` bytes at the address. Null if there is no memory.
static uint64_t *entry_for(uint64_t address, int last_shift) {
    uint64_t *table = top_table;
    for (int shift = TOP_SHIFT;; shift -= INDEX_BITS) {
        uint64_t *entry = &table[(address >> shift) % ENTRY_COUNT];
        if (shift == last_shift) return entry;
        if (!open_entry(entry)) return NULL;
        table = table_of(*entry);
    }
}

// `value` is the entry for the first page.
static bool set_entries(uint64_t address, uint64_t size, uint64_t value) {
    for (uint64_t done = 0; done < size;) {
        uint64_t *entry = entry_for(address + done, LARGE_SHIFT);
        if (!entry) return false;
        bool is_large = ((address + done) | ((value + done) & ADDRESS_BITS)) % LARGE_PAGE_SIZE == 0 &&
                        size - done >= LARGE_PAGE_SIZE && (*entry & (PRESENT | IS_LARGE)) != PRESENT;
        if (!is_large) entry = entry_for(address + done, PAGE_SHIFT);
        if (!entry) return false;
        bool was_present = *entry & PRESENT;
        *entry = value & PRESENT ? (value + done) | (is_large ? IS_LARGE : 0) : 0;
        if (was_present) __asm__ volatile("invlpg (%0)" : : "r"(address + done) : "memory");
        done += is_large ? LARGE_PAGE_SIZE : PAGE_SIZE;
    }
    return true;
}

bool paging_map(uint64_t address, uint64_t physical, uint64_t size, uint64_t flags) {
    return set_entries(address, size, physical | flags | PRESENT);
}

bool paging_unmap(uint64_t address, uint64_t size) { return set_entries(address, size, address & ADDRESS_BITS); }

bool paging_map_in_place(uint64_t start, uint64_t size) {
    uint64_t first = align_down(start, PAGE_SIZE);
    return paging_map(first, first, align_up(start + size, PAGE_SIZE) - first, PAGE_WRITABLE);
}

uint64_t paging_translate(uint64_t address) {
    const uint64_t *table = top_table;
    for (int shift = TOP_SHIFT;; shift -= INDEX_BITS) {
        uint64_t entry = table[(address >> shift) % ENTRY_COUNT];
        if (!(entry & PRESENT)) return NOT_MAPPED;
        if (shift == PAGE_SHIFT || (entry & IS_LARGE)) return (entry & ADDRESS_BITS) + address % (UINT64_C(1) << shift);
        table = table_of(entry);
    }
}

bool paging_start(void) {
    const uint64_t low_size = UINT64_C(4) << 30;
    top_table = new_table();
    if (!top_table || !paging_map_in_place(0, low_size) || !entry_for(HEAP_WINDOW, LARGE_SHIFT)) return false;
    for (const MemoryRegion *region = boot.regions; region < boot.regions + boot.region_count; region++) {
        bool is_wanted = region->kind != MEMORY_RESERVED && region->start + region->size > low_size;
        if (is_wanted && !paging_map_in_place(region->start, region->size)) return false;
    }
    const Framebuffer *screen = &boot.framebuffer;
    if (!paging_map_in_place((uintptr_t)screen->pixels, sizeof(uint32_t) * screen->stride * screen->height))
        return false;
    if (!paging_unmap(0, PAGE_SIZE)) return false;
    write_cr3((uintptr_t)top_table);
    return true;
}

// For Pencil.Metal.

int32_t pencil_map_pages(uint64_t address, uint64_t physical, uint64_t size, uint64_t flags) {
    return paging_map(address, physical, size, flags);
}

int32_t pencil_unmap_pages(uint64_t address, uint64_t size) { return paging_unmap(address, size); }

uint64_t pencil_translate_address(uint64_t address) { return paging_translate(address); }
