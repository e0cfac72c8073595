// The collector's memory. Committing takes the pages at once, so managed code never waits for a page fault.
#include "runtime/collector/heap.h"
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
        if (!paging_find(kernel_root, middle).size)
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
    // Outside the window is the late compiler's space, which has code.
    uint64_t flags = PAGE_WRITABLE | (next - HEAP_WINDOW < HEAP_WINDOW_SIZE ? no_execute_bit : 0);
    for (uint64_t step; next < end; next += step) {
        step = LARGE_PAGE_SIZE;
        uint64_t physical = 0;
        if (next % step == 0 && end - next >= step) {
            if (start == heap.base) physical = firmware_take_heap_page();
            if (!physical) physical = pages_take(step, step, PREFER_HIGH);
        }
        if (!physical) {
            step = PAGE_SIZE;
            physical = pages_take(step, step, PREFER_HIGH);
        }
        if (!physical || !paging_map(kernel_root, next, physical, step, flags)) return false;
        memset((void *)next, 0, step);
    }
    return true;
}

// The heap is no larger than memory, so most pages of cards are never read. Those all show one page.
bool platform_commit_cards(uint8_t *cards, size_t size, size_t first) {
    size_t read_size = platform_memory_limit() / CARD_SIZE + PAGE_SIZE;
    uint64_t unread = pages_take(PAGE_SIZE, PAGE_SIZE, PREFER_HIGH);
    for (size_t done = 0; done < size; done += PAGE_SIZE) {
        uint8_t *page = cards + (align_down(first, PAGE_SIZE) + done) % size;
        if (done < read_size ? !platform_commit(page, PAGE_SIZE)
                             : !unread || !paging_map(kernel_root, (uintptr_t)page, unread, PAGE_SIZE,
                                                      PAGE_WRITABLE | no_execute_bit))
            return false;
    }
    return true;
}

void platform_discard(void *start, size_t size) { memset(start, 0, size); }

void platform_prefer_large_pages(void *start, size_t size, bool prefers) { (void)start, (void)size, (void)prefers; }
