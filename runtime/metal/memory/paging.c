// Four levels, with pages of 2 MB wherever they fit. See Intel's Software Developer's Manual, volume 3, "Paging".
#include "runtime/metal/memory/paging.h"

#include "abi/image.h"
#include "runtime/metal/boot.h"
#include "runtime/metal/memory/pages.h"

#include <string.h>

enum {
    INDEX_BITS = 9,
    TOP_SHIFT = 39,
    LARGE_SHIFT = 21,
    PAGE_SHIFT = 12,
    OPEN_TO_ALL = PAGE_PRESENT | PAGE_WRITABLE | PAGE_FOR_USER, // An entry that leads to a table leaves it to the last.
};

uint64_t *kernel_root;

static uint64_t *new_table(void) {
    uint64_t *table = (uint64_t *)pages_take(PAGE_SIZE, PAGE_SIZE, PREFER_HIGH);
    return table ? memset(table, 0, PAGE_SIZE) : NULL;
}

static bool leads_to_table(uint64_t entry) { return (entry & (PAGE_PRESENT | PAGE_IS_LARGE)) == PAGE_PRESENT; }

// Makes the entry lead to a table. A large page becomes the smaller pages that it covered.
static bool open_entry(uint64_t *entry, int shift) {
    if (leads_to_table(*entry)) return true;
    uint64_t *table = new_table();
    if (!table) return false;
    uint64_t first = shift == LARGE_SHIFT ? *entry ^ PAGE_IS_LARGE : *entry;
    for (uint64_t i = 0; (*entry & PAGE_PRESENT) && i < TABLE_ENTRY_COUNT; i++)
        table[i] = first + (i << (shift - INDEX_BITS));
    __atomic_store_n(entry, (uintptr_t)table | OPEN_TO_ALL, __ATOMIC_RELEASE);
    return true;
}

// The entry that covers 2 to the power of `last_shift` bytes at the address. Null if there is no memory.
static uint64_t *entry_for(uint64_t *table, uint64_t address, int last_shift) {
    for (int shift = TOP_SHIFT;; shift -= INDEX_BITS) {
        uint64_t *entry = &table[(address >> shift) % TABLE_ENTRY_COUNT];
        if (shift == last_shift) return entry;
        if (!open_entry(entry, shift)) return NULL;
        table = table_of(*entry);
    }
}

// `value` is the entry for the first page.
static bool set_entries(uint64_t *root, uint64_t address, uint64_t size, uint64_t value) {
    bool has_replaced = false;
    uint64_t done = 0;
    lock_acquire(&memory_lock);
    for (uint64_t *entry; done < size && (entry = entry_for(root, address + done, LARGE_SHIFT));) {
        bool is_large = ((address + done) | ((value + done) & ADDRESS_BITS)) % LARGE_PAGE_SIZE == 0 &&
                        size - done >= LARGE_PAGE_SIZE && !leads_to_table(*entry);
        if (!is_large) entry = entry_for(root, address + done, PAGE_SHIFT);
        if (!entry) break;
        bool was_present = *entry & PAGE_PRESENT;
        *entry = value & PAGE_PRESENT ? (value + done) | (is_large ? PAGE_IS_LARGE : 0) : 0;
        if (was_present) __asm__ volatile("invlpg (%0)" : : "r"(address + done) : "memory");
        has_replaced |= was_present;
        done += is_large ? LARGE_PAGE_SIZE : PAGE_SIZE;
    }
    lock_release(&memory_lock);
    if (has_replaced) flush_other_cores();
    return done >= size;
}

bool paging_map(uint64_t *root, uint64_t address, uint64_t physical, uint64_t size, uint64_t flags) {
    return set_entries(root, address, size, physical | flags | PAGE_PRESENT);
}

bool paging_unmap(uint64_t *root, uint64_t address, uint64_t size) {
    return set_entries(root, address, size, address & ADDRESS_BITS);
}

bool paging_map_in_place(uint64_t start, uint64_t size) {
    uint64_t first = align_down(start, PAGE_SIZE);
    return paging_map(kernel_root, first, first, align_up(start + size, PAGE_SIZE) - first, PAGE_WRITABLE);
}

Mapping paging_find(const uint64_t *root, uint64_t address) {
    uint64_t allowed = ~(uint64_t)0;
    for (int shift = TOP_SHIFT;; shift -= INDEX_BITS) {
        uint64_t entry = root[(address >> shift) % TABLE_ENTRY_COUNT], size = UINT64_C(1) << shift;
        if (!(entry & PAGE_PRESENT)) return (Mapping){0};
        if (shift == PAGE_SHIFT || (entry & PAGE_IS_LARGE))
            return (Mapping){align_down(entry & ADDRESS_BITS, size) + address % size, size - address % size,
                             entry & allowed & ~ADDRESS_BITS};
        allowed &= entry | ~(uint64_t)OPEN_TO_ALL;
        root = table_of(entry);
    }
}

// The image has constants, code and then variables. Only the last of these begins a page for certain.
static bool protect_image(void) {
    uint64_t code = align_down((uintptr_t)relative_target(&pencil_image.text_start), PAGE_SIZE);
    uint64_t variables = align_up((uintptr_t)relative_target(&pencil_image.code_end), PAGE_SIZE);
    uint64_t bounds[] = {boot.image_start, code, variables, align_up(boot.image_end, PAGE_SIZE)};
    uint64_t flags[] = {no_execute_bit, 0, no_execute_bit | PAGE_WRITABLE};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        if (!paging_map(kernel_root, bounds[i], bounds[i], bounds[i + 1] - bounds[i], flags[i])) return false;
    return true;
}

bool paging_start(void) {
    const uint64_t low_size = UINT64_C(4) << 30;
    kernel_root = new_table();
    if (!kernel_root || !paging_map_in_place(0, low_size) || !entry_for(kernel_root, HEAP_WINDOW, LARGE_SHIFT))
        return false;
    for (const MemoryRegion *region = boot.regions; region < boot.regions + boot.region_count; region++) {
        bool is_wanted = region->kind != MEMORY_RESERVED && region->start + region->size > low_size;
        if (is_wanted && !paging_map_in_place(region->start, region->size)) return false;
    }
    const Framebuffer *screen = &boot.framebuffer;
    if (!paging_map_in_place((uintptr_t)screen->pixels, sizeof(uint32_t) * screen->stride * screen->height))
        return false;
    if (!paging_unmap(kernel_root, 0, PAGE_SIZE) || !protect_image()) return false;
    write_cr3((uintptr_t)kernel_root);
    return true;
}
