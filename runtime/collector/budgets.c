#include "runtime/collector/budgets.h"

#include "runtime/collector/collector.h"
#include "runtime/collector/heap.h"
#include "runtime/platform.h"
#include "runtime/threading.h"

enum {
    // Young objects that fit the second-level cache are the cheapest to make. More room lets more of them die. The
    // budget grows while it allows fewer bytes than this for each unit of marking work.
    BYTES_PER_WORK = 24,
    // To stop a running thread takes microseconds, or a time slice if it waits for a processor.
    YOUNG_BUDGET_PER_STOP = 4 << 20,
    // While threads are stopped for less than one part in this many of the time, memory matters more.
    CHEAP_SHARE = 50,
    // After so much allocation, the cost of a full collection hardly counts.
    YOUNG_BYTES_PER_OLD = 256,
    LEAST_HEAP_FOR_TEAM = 48 << 20,
    LEAST_HEAP_FOR_SLICES = 128 << 20,
    // Beyond this, the young objects may take only half as much memory as the old.
    LEAST_YOUNG_CEILING = 12 << 20,
    // Dirty cards are then read twice, so they must be fewer.
    MOST_BUDGET_BETWEEN_SLICES = 8 << 20,
    MEGABYTE = 1 << 20,
};

// In a server, a little of each collection's work in progress gets old. That must not pile up for hours.
bool is_full_due(void) {
    size_t after_full = collector.statistics.latest[1].old_bytes_after;
    return collector.old_bytes > collector.old_budget ||
           (collector.old_bytes > after_full + after_full / 8 + LEAST_YOUNG_BUDGET &&
            collector.young_bytes_since_full / YOUNG_BYTES_PER_OLD > collector.old_bytes);
}

bool is_worth_a_team(void) { return collector.old_bytes >= LEAST_HEAP_FOR_TEAM; }

bool is_worth_slicing(void) { return collector.old_bytes >= LEAST_HEAP_FOR_SLICES; }

// The slices should be over before the old objects pass their budget by a quarter, and must be at a half. They are
// paced as if all were alive, and as costly as those of the last full collection. What has just become old comes on
// top.
uint64_t slice_deadline(size_t promoted_bytes, uint64_t young_nanoseconds) {
    size_t goal = collector.old_budget + collector.old_budget / 4;
    if (collector.has_caught_up || collector.old_bytes >= goal + collector.old_budget / 4) return UINT64_MAX;
    size_t last_bytes = collector.statistics.latest[1].old_bytes_after + LEAST_OLD_GROWTH;
    uint64_t expected = collector.last_marking_nanoseconds / (last_bytes / MEGABYTE) * (collector.old_bytes / MEGABYTE);
    uint64_t spent = collector.marking_nanoseconds;
    uint64_t left = expected > spent + spent / 2 ? expected - spent : spent / 2;
    size_t room = goal > collector.old_bytes ? goal - collector.old_bytes : 0;
    uint64_t length = left / ((room + collector.old_budget / 8) / (promoted_bytes + 1) + 1) + young_nanoseconds / 2;
    return platform_nanoseconds() + (length > LEAST_SLICE_NANOSECONDS ? length : LEAST_SLICE_NANOSECONDS);
}

// Whether the collection that began at `start_time` has taken hardly any of the time since the one before it.
static bool is_cheap(uint64_t start_time) {
    const CollectionRecord *latest = collector.statistics.latest;
    uint64_t last_end = latest[latest[1].end_nanoseconds > latest[0].end_nanoseconds].end_nanoseconds;
    return (platform_nanoseconds() - start_time) * CHEAP_SHARE < start_time - last_end;
}

// Near its limit, a heap must find its sparse blocks before it has spread over all others.
static void fit_old_budget_to_limit(void) {
    size_t after_full = collector.statistics.latest[1].old_bytes_after;
    if (heap.limit <= after_full) return;
    size_t most = after_full + (heap.limit - after_full) / 4 + heap.limit / 32;
    if (collector.old_budget > most) collector.old_budget = most;
}

void set_young_budget(size_t work, size_t stopped_count, uint64_t start_time, bool is_slicing) {
    fit_old_budget_to_limit();
    size_t budget = collector.young_budget;
    bool is_ample = work * BYTES_PER_WORK < budget / 4 && budget / 2 >= stopped_count * YOUNG_BUDGET_PER_STOP;
    bool wants_more = work * BYTES_PER_WORK > budget || budget < stopped_count * YOUNG_BUDGET_PER_STOP;
    if (is_ample || (threading && is_cheap(start_time)))
        budget -= budget / 8;
    else if (wants_more)
        budget *= 2;
    size_t most = LEAST_YOUNG_CEILING + stopped_count * YOUNG_BUDGET_PER_STOP + collector.old_bytes / 2;
    if (budget > most) budget = most;
    if (is_slicing && budget > MOST_BUDGET_BETWEEN_SLICES) budget = MOST_BUDGET_BETWEEN_SLICES;
    collector.young_budget = budget > LEAST_YOUNG_BUDGET ? budget : LEAST_YOUNG_BUDGET;
}

// Slices begin earlier, since the heap goes on growing between them.
void set_old_budget(void) {
    size_t growth = collector.old_bytes > LEAST_OLD_GROWTH ? collector.old_bytes : LEAST_OLD_GROWTH;
    collector.old_budget = collector.old_bytes + (growth * 2 >= LEAST_HEAP_FOR_SLICES ? growth / 4 * 3 : growth);
    collector.young_bytes_since_full = 0;
    collector.last_marking_nanoseconds = collector.marking_nanoseconds;
    collector.marking_nanoseconds = 0;
    collector.has_caught_up = false;
}

void give_memory_back(void) {
    size_t old_room = collector.old_budget > collector.old_bytes ? collector.old_budget - collector.old_bytes : 0;
    size_t wanted = MOST_YOUNG_BUDGET + old_room;
    if (heap.dirty_free_count * BLOCK_SIZE > wanted + wanted / 2) heap_trim(wanted);
}
