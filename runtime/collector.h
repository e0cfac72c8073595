// Runs collections, and decides when they are due.
#pragma once

#include "runtime/thread.h"

#include <stdbool.h>

// corlib-stubs/Collector.cs mirrors this.
typedef struct CollectorStatistics {
    uint64_t collection_count;
    uint64_t full_collection_count;
    uint64_t pause_nanoseconds;
    uint64_t old_bytes;
    uint64_t young_bytes; // Allocated since the last collection.
    uint64_t committed_bytes;
    uint64_t was_last_full;
    uint64_t allocated_bytes; // By all threads, ever.
} CollectorStatistics;

typedef struct Collector {
    size_t young_bytes; // Handed to allocators since the last collection.
    size_t young_budget;
    size_t old_bytes;
    size_t old_budget;
    uint64_t stress_interval; // Collect at every so many allocations. Zero for never.
    uint64_t stress_count;
    CollectorStatistics statistics;
} Collector;

extern Collector collector __attribute__((visibility("hidden")));

bool collector_initialize(void);
// With threads, the caller of these four holds the heap's lock.
// The thread is zeroed but for its stack base, and has its statics after it.
void collector_add_thread(Thread *thread);
void collector_remove_thread(Thread *thread);
// Adds what the thread has allocated lately to `young_bytes`.
static inline void collector_count_bytes(Thread *thread) {
    collector.young_bytes += thread->allocated_bytes - thread->counted_bytes;
    thread->counted_bytes = thread->allocated_bytes;
}
// A collection is full if asked, or if the old objects have outgrown their budget.
void collect(Thread *thread, bool is_full);

// In a stress run, counts an allocation and collects if that is due.
void collector_count_stress(Thread *thread);

void pencil_collect(int32_t is_full, int32_t gives_all_back);
void pencil_collector_statistics(CollectorStatistics *statistics);
uint64_t pencil_allocated_bytes(void);
uint64_t pencil_heap_limit(void);
int32_t pencil_is_old(const void *object);
