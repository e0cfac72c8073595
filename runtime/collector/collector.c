#include "runtime/collector/collector.h"

#include "abi/image.h"
#include "runtime/collector/budgets.h"
#include "runtime/collector/finalizers.h"
#include "runtime/collector/handles.h"
#include "runtime/collector/heap-stress.h"
#include "runtime/collector/heap.h"
#include "runtime/collector/marking-team.h"
#include "runtime/collector/marking.h"
#include "runtime/collector/mortal-objects.h"
#include "runtime/collector/sorting.h"
#include "runtime/collector/stack-roots.h"
#include "runtime/late-runtime.h"
#include "runtime/platform.h"
#include "runtime/threading.h"

#include <string.h>

enum {
    STRESS_COLLECTIONS_PER_FULL = 8,
    LEAST_STOP_RETRIES = 4,
    OLD_BYTES_PER_STOP_RETRY = 1 << 20,
    LARGE_OBJECT_SIZE = 85000,
};

Collector collector;
const Threading *threading;

bool collector_initialize(void) {
    collector.young_budget = LEAST_YOUNG_BUDGET;
    collector.old_budget = LEAST_OLD_GROWTH;
    for (const char *digit = platform_setting("PENCIL_GC_STRESS"); digit && *digit >= '0' && *digit <= '9'; digit++)
        collector.stress_interval = collector.stress_interval * 10 + (uint64_t)(*digit - '0');
    return heap_initialize();
}

void collector_add_thread(Thread *thread) {
    thread->state.cards = heap.cards;
    thread->next = heap.threads;
    heap.threads = thread;
}

static size_t bytes_left_in_runs(Thread *thread) {
    size_t size = 0;
    const AllocationRun *runs = thread_runs(thread);
    for (int i = 0; i < CLASS_COUNT; i++) {
        // An allocation that a collection interrupted leaves a cursor without a limit.
        size_t left = (uintptr_t)runs[i].limit - (uintptr_t)runs[i].cursor;
        if (left < BLOCK_SIZE) size += left;
    }
    return size;
}

static void abandon_runs(Thread *thread) {
    thread->counted_bytes = thread->allocated_bytes -= bytes_left_in_runs(thread);
    memset(thread_runs(thread), 0, CLASS_COUNT * sizeof(AllocationRun));
    memset(thread->blocks, 0, sizeof thread->blocks);
}

void collector_remove_thread(Thread *thread) {
    collector_count_bytes(thread);
    collector.statistics.allocated_bytes += thread->allocated_bytes - bytes_left_in_runs(thread);
    Thread **link = &heap.threads;
    while (*link != thread) link = &(*link)->next;
    *link = thread->next;
}

// Gives the number of pinned objects.
static size_t mark_roots(const Thread *running) {
    const uint8_t *roots = relative_target(&pencil_image.roots);
    mark_references(start_of_roots(), roots + pencil_image.roots_size);
    const LateRuntime *late = late_runtime();
    if (late) mark_references(late->roots, late->roots + late->roots_size);
    size_t statics_size = pencil_image.thread_statics_size + (late ? late->thread_statics_size : 0);
    if (threading) threading->mark_others();
    mark_from_safe_point(running);
    for (const Thread *thread = heap.threads; thread; thread = thread->next) {
        const uint8_t *statics = (const uint8_t *)thread + THREAD_STATICS_OFFSET;
        mark_references(statics, statics + statics_size);
    }
    finalizers_mark_queued();
    return handles_mark_strong();
}

static void mark_with_dependents(void) {
    do mark_reachable();
    while (handles_mark_dependents());
}

// A dead word that a full collection takes for a pointer can keep a growing list. So the larger the heap
// is, the longer it is worth waiting for threads to reach a place where no dead word counts.
static uint32_t stop_retries(void) {
    return LEAST_STOP_RETRIES + (uint32_t)(collector.old_bytes / OLD_BYTES_PER_STOP_RETRY);
}

// Completes marking, and deals with what it has not reached. Gives the number of handles.
static size_t settle(bool is_full, CollectionRecord *record) {
    mark_with_dependents();
    handles_clear_weak();
    size_t finalizer_count = finalizers_queue_unmarked(is_full);
    if (finalizer_count) mark_with_dependents();
    record->finalizer_count += finalizer_count;
    size_t handle_count = handles_clear_tracking();
    if (is_full) empty_dead_mortals();
    if (collector.stress_interval) {
        verify_heap();
        poison_garbage(is_full);
    }
    if (is_full) marking_end_full();
    sort_blocks(is_full);
    return handle_count;
}

// Says whether it was the last.
static bool run_slice(const Thread *running, CollectionRequest request, CollectionRecord *record,
                      uint64_t pause_start) {
    size_t promoted =
        collector.old_bytes > record->old_bytes_before ? collector.old_bytes - record->old_bytes_before : 0;
    uint64_t start_time = platform_nanoseconds(), deadline = request == COLLECT_TINY_SLICE ? 0 : UINT64_MAX;
    if (request == COLLECT_AS_DUE) deadline = slice_deadline(promoted, start_time - pause_start);
    marking_begin_slice();
    mark_roots(running);
    collector.has_caught_up = marking_end_slice(deadline);
    uint64_t length = platform_nanoseconds() - start_time;
    collector.marking_nanoseconds += length;
    if (!collector.has_caught_up || (deadline != UINT64_MAX && length > LEAST_SLICE_NANOSECONDS)) return false;
    marking_adopt_slices();
    settle(true, record);
    return true;
}

static void keep_record(CollectionRecord *record, bool is_full, uint64_t start_time) {
    CollectorStatistics *statistics = &collector.statistics;
    record->index = ++statistics->collection_count;
    statistics->full_collection_count += is_full;
    record->old_bytes_after = collector.old_bytes;
    record->taken_bytes = heap.taken_count * BLOCK_SIZE;
    record->committed_bytes = record->taken_bytes + heap.dirty_free_count * BLOCK_SIZE;
    record->end_nanoseconds = platform_nanoseconds();
    record->pause_nanoseconds = record->end_nanoseconds - start_time;
    record->total_pause_nanoseconds = statistics->pause_nanoseconds += record->pause_nanoseconds;
    statistics->latest[is_full] = *record;
}

void collect(const Thread *running, CollectionRequest request) {
    bool marks_old = request != COLLECT_AS_DUE || marking_is_sliced() || is_full_due();
    bool is_full = request == COLLECT_ALL ||
                   (request == COLLECT_AS_DUE && marks_old && !marking_is_sliced() && !is_worth_slicing());
    uint64_t start_time = platform_nanoseconds();
    bool has_team = marks_old && is_worth_a_team() && marking_team_start();
    uint32_t stopped_count = threading ? threading->stop_others(marks_old ? stop_retries() : 0) : 0;
    CollectionRecord record = {.old_bytes_before = collector.old_bytes, .young_bytes = collector.young_bytes};
    for (Thread *thread = heap.threads; thread; thread = thread->next) {
        uint64_t counted_bytes = thread->counted_bytes;
        abandon_runs(thread);
        record.young_bytes += thread->counted_bytes - counted_bytes;
    }

    bool platform_state = platform_begin_collection();
    marking_begin(is_full, has_team);
    record.pinned_count = mark_roots(running);
    size_t handle_count = settle(is_full, &record);
    if (is_full) {
        collector.marking_nanoseconds = platform_nanoseconds() - start_time;
    } else {
        set_young_budget(marking_work() + handle_count * 4, stopped_count, start_time, marks_old);
        is_full = marks_old && run_slice(running, request, &record, start_time);
    }
    platform_end_collection(platform_state);

    if (is_full) set_old_budget();
    if (collector.young_budget > MOST_YOUNG_BUDGET) collector.young_budget = MOST_YOUNG_BUDGET;
    collector.young_bytes_since_full += collector.young_bytes;
    collector.young_bytes = 0;
    give_memory_back();
    keep_record(&record, is_full, start_time);
    if (threading) threading->resume_others(record.finalizer_count);
}

// Every other full collection is made in slices.
static CollectionRequest stress_request(uint64_t index) {
    uint64_t phase = index % (2 * (uint64_t)STRESS_COLLECTIONS_PER_FULL);
    if (phase == 0) return COLLECT_ALL;
    if (phase == STRESS_COLLECTIONS_PER_FULL) return COLLECT_LAST_SLICE;
    bool is_slicing =
        phase < STRESS_COLLECTIONS_PER_FULL && (phase == STRESS_COLLECTIONS_PER_FULL / 2 || marking_is_sliced());
    return is_slicing ? COLLECT_TINY_SLICE : COLLECT_AS_DUE;
}

void collector_count_stress(Thread *thread) {
    uint64_t count = __atomic_add_fetch(&collector.stress_count, 1, __ATOMIC_RELAXED);
    if (count % collector.stress_interval) return;
    lock_heap();
    collect(thread, stress_request(count / collector.stress_interval));
    unlock_heap();
}

static void collect_on_request(int32_t is_full, int32_t gives_all_back) {
    lock_heap();
    collect(current_thread(), is_full ? COLLECT_ALL : COLLECT_AS_DUE);
    if (gives_all_back) heap_trim(0);
    unlock_heap();
}

void pencil_collect(int32_t is_full, int32_t gives_all_back) {
    call_at_safe_point(collect_on_request, (uintptr_t)is_full, (uintptr_t)gives_all_back, 0);
}

// Each thread counts a block of each size as soon as it begins one, so those come on top.
static uintptr_t collect_and_reserve(size_t size) {
    lock_heap();
    collect(current_thread(), COLLECT_ALL);
    size_t budget = size + size / 4;
    for (const Thread *thread = heap.threads; thread; thread = thread->next) budget += (size_t)CLASS_COUNT * BLOCK_SIZE;
    bool has_room = heap.taken_count * BLOCK_SIZE + size <= heap_limit();
    if (has_room) collector.young_budget = budget;
    uint64_t index = has_room ? collector.statistics.collection_count : 0;
    unlock_heap();
    return index;
}

uint64_t pencil_collect_and_reserve(uint64_t size) {
    return (uintptr_t)call_at_safe_point(collect_and_reserve, size, 0, 0);
}

void pencil_end_collector_reservation(void) {
    lock_heap();
    if (collector.young_budget > MOST_YOUNG_BUDGET) collector.young_budget = MOST_YOUNG_BUDGET;
    unlock_heap();
}

void pencil_collector_statistics(CollectorStatistics *statistics) {
    lock_heap();
    *statistics = collector.statistics;
    statistics->old_bytes = collector.old_bytes;
    statistics->young_bytes = collector.young_bytes;
    for (Thread *thread = heap.threads; thread; thread = thread->next) {
        uint64_t used_bytes = thread->allocated_bytes - bytes_left_in_runs(thread);
        statistics->young_bytes += used_bytes - thread->counted_bytes;
        statistics->allocated_bytes += used_bytes;
    }
    statistics->nanoseconds = platform_nanoseconds();
    unlock_heap();
}

uint64_t pencil_allocated_bytes(void) {
    Thread *thread = current_thread();
    return thread->allocated_bytes - bytes_left_in_runs(thread);
}

uint64_t pencil_heap_limit(void) {
    lock_heap();
    size_t limit = heap_limit();
    unlock_heap();
    return limit;
}

int32_t pencil_generation(const Object *object) {
    return is_marked(object) || object_size(object) >= LARGE_OBJECT_SIZE ? 2 : 0;
}
