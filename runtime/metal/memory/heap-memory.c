// The collector's memory. Committing takes the pages at once, so managed code never waits for a page fault.
#include "runtime/memory-facts.h"
#include "runtime/metal/boot.h"
#include "runtime/metal/memory/pages.h"
#include "runtime/metal/memory/paging.h"
#include "runtime/platform.h"

#include <string.h>

// The heap leaves this share of memory to page tables, handles and the program's own pages.
enum { SPARED_SHARE = 64 };

static uint64_t reserved_size;

size_t platform_memory_limit(void) {
    size_t size = 0;
    for (uint32_t i = 0; i < boot.region_count; i++)
        if (boot.regions[i].kind == MEMORY_USABLE) size += boot.regions[i].size;
    return size;
}

// A kernel has the machine to itself, and no settings.
void pencil_memory_facts(MemoryFacts *facts) {
    size_t size = platform_memory_limit();
    *facts = (MemoryFacts){.total_bytes = size,
                           .used_bytes = size - pages_free_size(),
                           .high_percentage = 90,
                           .age_in_nanoseconds = platform_nanoseconds()};
}

uint64_t pencil_collector_setting(const char *name, uint64_t fallback) {
    (void)name;
    return fallback;
}

size_t platform_address_space(void) { return 2 * platform_memory_limit(); }

void *platform_reserve(size_t size) {
    if (size > HEAP_WINDOW_SIZE - reserved_size) return NULL;
    uint64_t start = HEAP_WINDOW + reserved_size;
    reserved_size += align_up(size, LARGE_PAGE_SIZE);
    return (void *)start;
}

// Each table of the collector is committed from its start, so a search by halves finds where that has got to.
static uint64_t first_unmapped(uint64_t start, uint64_t end) {
    while (start < end) {
        uint64_t middle = align_down(start + (end - start) / 2, PAGE_SIZE);
        if (paging_translate(middle) == NOT_MAPPED)
            end = middle;
        else
            start = middle + PAGE_SIZE;
    }
    return start;
}

bool platform_commit(void *start, size_t size) {
    uint64_t end = align_up((uintptr_t)start + size, PAGE_SIZE);
    uint64_t next = first_unmapped((uintptr_t)start, end);
    if (next < end && end - next + platform_memory_limit() / SPARED_SHARE > pages_free_size()) return false;
    for (uint64_t step; next < end; next += step) {
        step = LARGE_PAGE_SIZE;
        uint64_t physical = next % step == 0 && end - next >= step ? pages_take(step, step, PREFER_HIGH) : 0;
        if (!physical) {
            step = PAGE_SIZE;
            physical = pages_take(step, step, PREFER_HIGH);
        }
        if (!physical || !paging_map(next, physical, step, PAGE_WRITABLE)) return false;
        memset((void *)next, 0, step);
    }
    return true;
}

void platform_discard(void *start, size_t size) { memset(start, 0, size); }

void platform_prefer_large_pages(void *start, size_t size, bool prefers) { (void)start, (void)size, (void)prefers; }

// A kernel runs on one processor.
uint32_t platform_start_helpers(void (*job)(uint32_t index), uint32_t most) {
    (void)job, (void)most;
    return 0;
}

void platform_wake_helpers(void) {}

void platform_relax(uint32_t round) { (void)round; }
