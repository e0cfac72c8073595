// The free ranges are a list by rising address. Each holds its own entry, so there is no table to outgrow.
#include "runtime/metal/memory/pages.h"

#include <string.h>

typedef struct FreeRange {
    struct FreeRange *next;
    uint64_t size;
} FreeRange;

Lock memory_lock;

static FreeRange *first_range;
static uint64_t free_size;

static uint64_t end_of(const FreeRange *range) { return (uintptr_t)range + range->size; }

static void join_next(FreeRange *range) {
    if (end_of(range) == (uintptr_t)range->next)
        *range = (FreeRange){range->next->next, range->size + range->next->size};
}

static bool add_range(uint64_t start, uint64_t size) {
    if (!size) return true;
    FreeRange *before = NULL, **link = &first_range;
    for (; *link && (uintptr_t)*link < start; link = &before->next) before = *link;
    if ((before && end_of(before) > start) || (*link && start + size > (uintptr_t)*link)) return false;
    FreeRange *range = (FreeRange *)start;
    *range = (FreeRange){*link, size};
    *link = range;
    join_next(range);
    if (before) join_next(before);
    free_size += size;
    return true;
}

bool pages_give(uint64_t start, uint64_t size) {
    lock_acquire(&memory_lock);
    bool was_taken = add_range(start, size);
    lock_release(&memory_lock);
    return was_taken;
}

static void cut_from(FreeRange **link, uint64_t taken, uint64_t size) {
    FreeRange *range = *link;
    uint64_t start = (uintptr_t)range, end = end_of(range);
    *link = range->next;
    free_size -= range->size;
    add_range(start, taken - start);
    add_range(taken + size, end - taken - size);
}

uint64_t pages_take(uint64_t size, uint64_t alignment, Preference preference) {
    lock_acquire(&memory_lock);
    FreeRange **chosen = NULL;
    for (FreeRange **link = &first_range; *link; link = &(*link)->next) {
        if ((*link)->size < size || align_up((uintptr_t)*link, alignment) > end_of(*link) - size) continue;
        chosen = link;
        if (preference == PREFER_LOW) break;
    }
    uint64_t start = 0;
    if (chosen) {
        start = preference == PREFER_LOW ? align_up((uintptr_t)*chosen, alignment)
                                         : align_down(end_of(*chosen) - size, alignment);
        cut_from(chosen, start, size);
    }
    lock_release(&memory_lock);
    return start;
}

uint64_t pages_take_within(uint64_t size, uint64_t lowest, uint64_t limit) {
    lock_acquire(&memory_lock);
    uint64_t taken = 0;
    for (FreeRange **link = &first_range; *link; link = &(*link)->next) {
        uint64_t start = (uintptr_t)*link > lowest ? (uintptr_t)*link : lowest;
        if (start + size > end_of(*link) || start + size > limit) continue;
        cut_from(link, taken = start, size);
        break;
    }
    lock_release(&memory_lock);
    return taken;
}

uint64_t pages_free_size(void) { return free_size; }

// For Pencil.Metal.

uint64_t pencil_take_pages(uint64_t size, uint64_t limit) {
    uint64_t start = pages_take_within(size, 0, limit);
    if (start) memset((void *)start, 0, size);
    return start;
}

int32_t pencil_give_pages(uint64_t start, uint64_t size) { return pages_give(start, size); }

uint64_t pencil_free_memory(void) { return free_size; }
