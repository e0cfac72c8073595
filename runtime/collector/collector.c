#include "runtime/collector/collector.h"

#include "abi/image.h"
#include "runtime/collector/finalizers.h"
#include "runtime/collector/handles.h"
#include "runtime/collector/heap-stress.h"
#include "runtime/collector/heap.h"
#include "runtime/collector/marking.h"
#include "runtime/collector/mortal-objects.h"
#include "runtime/collector/stack-roots.h"
#include "runtime/late-runtime.h"
#include "runtime/platform.h"
#include "runtime/threading.h"

#include <string.h>

enum {
    // Young objects that fit the second-level cache are the cheapest to make. More room lets more of them die.
    LEAST_YOUNG_BUDGET = 512 << 10,
    MOST_YOUNG_BUDGET = 32 << 20,
    // The budget grows while it allows fewer bytes than this for each unit of marking work.
    BYTES_PER_WORK = 24,
    // To stop a running thread takes microseconds, or a time slice if it waits for a processor.
    YOUNG_BUDGET_PER_STOP = 4 << 20,
    // While threads are stopped for less than one part in this many of the time, memory matters more.
    CHEAP_SHARE = 50,
    LEAST_OLD_GROWTH = 24 << 20,
    // After so much allocation, the cost of a full collection hardly counts.
    YOUNG_BYTES_PER_OLD = 256,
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

static void mark_roots(const Thread *running, bool is_full) {
    const uint8_t *roots = relative_target(&pencil_image.roots);
    mark_references(mortal_objects_begin(is_full), roots + pencil_image.roots_size);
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
}

static void mark_with_dependents(void) {
    do mark_reachable();
    while (handles_mark_dependents());
}

// The baseline processor has no instruction for it.
static uint32_t count_bits(uint64_t word) {
    word -= word >> 1 & 0x5555555555555555;
    word = (word & 0x3333333333333333) + (word >> 2 & 0x3333333333333333);
    return (uint32_t)(((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}

static uint32_t count_marks(const Block *block) {
    const uint64_t *marks = heap.marks + block_offset(block) / CARD_SIZE;
    uint64_t any = 0;
    for (int i = 0; i < CARDS_PER_BLOCK; i++) any |= marks[i];
    uint32_t count = 0;
    for (int i = 0; any && i < CARDS_PER_BLOCK; i++) count += count_bits(marks[i]);
    return count;
}

// Frees an empty block, and offers a sparse one to the allocator, which finds and zeroes the free cells.
static void sort_block(Block *block, bool is_full) {
    if (block->kind == BLOCK_LARGE) {
        block->old_bytes = bitmap_has(heap.marks, block_offset(block));
        if (block->old_bytes)
            collector.old_bytes += object_size((const Object *)(heap.base + block_offset(block)));
        else
            heap_free_blocks(block, block->span);
        return;
    }
    uint32_t old_bytes = count_marks(block) * block->cell_size;
    collector.old_bytes += old_bytes - (is_full ? 0 : block->old_bytes);
    block->old_bytes = (uint16_t)old_bytes;
    block->swept = 0;
    block->is_dirty = true;
    // Short runs are slow to allocate from, so only a full collection thinks them worth it.
    uint32_t least_room = is_full ? BLOCK_SIZE / 4 : BLOCK_SIZE / 2;
    if (!old_bytes) {
        heap_free_blocks(block, 1);
    } else if (block->cells_end - old_bytes >= least_room) {
        block->next = heap.sparse_blocks[block->size_class];
        heap.sparse_blocks[block->size_class] = block;
    }
}

static void sort_blocks(bool is_full) {
    if (is_full) {
        collector.old_bytes = 0;
        memset(heap.sparse_blocks, 0, sizeof heap.sparse_blocks);
        for (Block *block = heap_blocks_end(); block-- > heap.blocks;)
            if (block->kind == BLOCK_CELLS || block->kind == BLOCK_LARGE) sort_block(block, true);
    } else {
        for (Block *block = heap.young_blocks, *next; block; block = next) {
            next = block->next;
            sort_block(block, false);
        }
    }
    heap.young_blocks = NULL;
}

// Whether the collection that began at `start_time` has taken hardly any of the time since the one before it.
static bool is_cheap(uint64_t start_time) {
    const CollectionRecord *latest = collector.statistics.latest;
    uint64_t last_end = latest[latest[1].end_nanoseconds > latest[0].end_nanoseconds].end_nanoseconds;
    return (platform_nanoseconds() - start_time) * CHEAP_SHARE < start_time - last_end;
}

static void set_budgets(bool is_full, size_t work, size_t stopped_count, uint64_t start_time) {
    size_t budget = collector.young_budget;
    bool wants_more = work * BYTES_PER_WORK > budget || budget < stopped_count * YOUNG_BUDGET_PER_STOP;
    if (is_full) {
        size_t growth = collector.old_bytes > LEAST_OLD_GROWTH ? collector.old_bytes : LEAST_OLD_GROWTH;
        collector.old_budget = collector.old_bytes + growth;
        collector.young_bytes_since_full = 0;
    } else if (threading && is_cheap(start_time)) {
        budget -= budget / 8;
    } else if (wants_more) {
        budget *= 2;
    } else if (work * BYTES_PER_WORK < budget / 4 && budget / 2 >= stopped_count * YOUNG_BUDGET_PER_STOP) {
        budget -= budget / 8;
    }
    if (budget < LEAST_YOUNG_BUDGET) budget = LEAST_YOUNG_BUDGET;
    collector.young_budget = budget < MOST_YOUNG_BUDGET ? budget : MOST_YOUNG_BUDGET;
    collector.young_bytes_since_full += collector.young_bytes;
    collector.young_bytes = 0;
}

// In a server, a little of each collection's work in progress gets old. That must not pile up for hours.
static bool is_full_due(void) {
    size_t after_full = collector.statistics.latest[1].old_bytes_after;
    return collector.old_bytes > collector.old_budget ||
           (collector.old_bytes > after_full + after_full / 8 + LEAST_YOUNG_BUDGET &&
            collector.young_bytes_since_full / YOUNG_BYTES_PER_OLD > collector.old_bytes);
}

// Keeps what will be wanted again before the next full collection.
static void give_memory_back(void) {
    size_t old_room = collector.old_budget > collector.old_bytes ? collector.old_budget - collector.old_bytes : 0;
    size_t wanted = MOST_YOUNG_BUDGET + old_room;
    if (heap.dirty_free_count * BLOCK_SIZE > wanted + wanted / 2) heap_trim(wanted);
}

// A dead word that a full collection takes for a pointer can keep a growing list. So the larger the heap
// is, the longer it is worth waiting for threads to reach a place where no dead word counts.
static uint32_t stop_retries(void) {
    return LEAST_STOP_RETRIES + (uint32_t)(collector.old_bytes / OLD_BYTES_PER_STOP_RETRY);
}

void collect(const Thread *running, bool is_full) {
    is_full |= is_full_due();
    uint64_t start_time = platform_nanoseconds();
    uint32_t stopped_count = threading ? threading->stop_others(is_full ? stop_retries() : 0) : 0;
    CollectorStatistics *statistics = &collector.statistics;
    CollectionRecord *record = &statistics->latest[is_full];
    record->old_bytes_before = collector.old_bytes;
    record->young_bytes = collector.young_bytes;
    for (Thread *thread = heap.threads; thread; thread = thread->next) {
        uint64_t counted_bytes = thread->counted_bytes;
        abandon_runs(thread);
        record->young_bytes += thread->counted_bytes - counted_bytes;
    }

    bool platform_state = platform_begin_collection();
    marking_begin(is_full);
    mark_roots(running, is_full);
    record->pinned_count = handles_mark_strong();
    mark_with_dependents();
    handles_clear_weak();
    record->finalizer_count = finalizers_queue_unmarked(is_full);
    if (record->finalizer_count) mark_with_dependents();
    size_t handle_count = handles_clear_tracking();
    if (is_full) empty_dead_mortals();
    if (collector.stress_interval) {
        verify_heap();
        poison_garbage(is_full);
    }
    platform_end_collection(platform_state);

    sort_blocks(is_full);
    set_budgets(is_full, marking_work() + handle_count * 4, stopped_count, start_time);
    give_memory_back();

    record->index = ++statistics->collection_count;
    statistics->full_collection_count += is_full;
    record->old_bytes_after = collector.old_bytes;
    record->taken_bytes = heap.taken_count * BLOCK_SIZE;
    record->committed_bytes = record->taken_bytes + heap.dirty_free_count * BLOCK_SIZE;
    record->end_nanoseconds = platform_nanoseconds();
    record->pause_nanoseconds = record->end_nanoseconds - start_time;
    record->total_pause_nanoseconds = statistics->pause_nanoseconds += record->pause_nanoseconds;
    if (threading) threading->resume_others(record->finalizer_count);
}

void collector_count_stress(Thread *thread) {
    uint64_t count = __atomic_add_fetch(&collector.stress_count, 1, __ATOMIC_RELAXED);
    if (count % collector.stress_interval) return;
    lock_heap();
    collect(thread, count / collector.stress_interval % STRESS_COLLECTIONS_PER_FULL == 0);
    unlock_heap();
}

static void collect_on_request(int32_t is_full, int32_t gives_all_back) {
    lock_heap();
    collect(current_thread(), is_full);
    if (gives_all_back) heap_trim(0);
    unlock_heap();
}

void pencil_collect(int32_t is_full, int32_t gives_all_back) {
    call_at_safe_point(collect_on_request, (uintptr_t)is_full, (uintptr_t)gives_all_back, 0);
}

// Each thread counts a block of each size as soon as it begins one, so those come on top.
static uintptr_t collect_and_reserve(size_t size) {
    lock_heap();
    collect(current_thread(), true);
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

int32_t pencil_is_old(const void *object) { return is_marked(object); }

int32_t pencil_generation(const Object *object) {
    return is_marked(object) || object_size(object) >= LARGE_OBJECT_SIZE ? 2 : 0;
}
