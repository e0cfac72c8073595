// Runs collections, and decides when they are due.
#pragma once

#include "runtime/object.h"
#include "runtime/thread.h"

#include <stdbool.h>

// corlib-stubs/Collector/Collector.cs mirrors these two.
typedef struct CollectionRecord {
    uint64_t index; // From 1, among collections of both kinds.
    uint64_t end_nanoseconds, pause_nanoseconds;
    uint64_t total_pause_nanoseconds; // Of all collections so far.
    uint64_t young_bytes;
    uint64_t old_bytes_before, old_bytes_after;
    uint64_t taken_bytes, committed_bytes;
    uint64_t pinned_count, finalizer_count;
} CollectionRecord;

typedef struct CollectorStatistics {
    uint64_t collection_count;
    uint64_t full_collection_count;
    uint64_t pause_nanoseconds;
    uint64_t old_bytes;
    uint64_t young_bytes;       // Allocated since the last collection.
    uint64_t allocated_bytes;   // By all threads, ever.
    uint64_t nanoseconds;       // Now.
    CollectionRecord latest[2]; // Young, and full.
} CollectorStatistics;

typedef struct Collector {
    size_t young_bytes; // Handed to allocators since the last collection.
    size_t young_budget;
    size_t old_bytes;
    size_t old_budget;
    uint64_t young_bytes_since_full;
    uint64_t marking_nanoseconds, last_marking_nanoseconds; // For the full collection under way, and the one before.
    bool has_caught_up;       // A slice has found nothing more to mark, but had no time left to end the collection.
    uint64_t stress_interval; // Collect at every so many allocations. Zero for never.
    uint64_t stress_count;
    CollectorStatistics statistics;
} Collector;

typedef enum CollectionRequest {
    COLLECT_AS_DUE,
    COLLECT_ALL,        // At once and afresh, so that nothing is kept for having been alive during earlier slices.
    COLLECT_TINY_SLICE, // These two are for stress runs.
    COLLECT_LAST_SLICE,
} CollectionRequest;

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
// The thread is at a safe point.
void collect(const Thread *running, CollectionRequest request);

// In a stress run, counts an allocation and collects if that is due.
void collector_count_stress(Thread *thread);

void pencil_collect(int32_t is_full, int32_t gives_all_back);
// Collects, and lets the program allocate so many bytes before the next collection. Gives the index of this one, or
// zero if the heap has no such room.
uint64_t pencil_collect_and_reserve(uint64_t size);
void pencil_end_collector_reservation(void);
void pencil_collector_statistics(CollectorStatistics *statistics);
uint64_t pencil_allocated_bytes(void);
uint64_t pencil_heap_limit(void);
// As .NET would number it: 0 or 2.
int32_t pencil_generation(const Object *object);
