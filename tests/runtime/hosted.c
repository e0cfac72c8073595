// The runtime is built for a machine whose r15 it owns, so this compiles its sources again with a variable instead.
#define pencil_image (*hosted_image)
#define current_thread thread_in_r15
#include "runtime/thread.h"
#undef current_thread

static Thread *only_thread;
static Thread *current_thread(void) { return only_thread; }

#include "tests/runtime/hosted.h"

// NOLINTBEGIN(bugprone-suspicious-include)
#include "runtime/collector/allocation.c"
#include "runtime/collector/budgets.c"
#include "runtime/collector/collector.c"
#include "runtime/collector/finalizers.c"
#include "runtime/collector/handles.c"
#include "runtime/collector/heap-stress.c"
#include "runtime/collector/heap.c"
#include "runtime/collector/large-objects.c"
#include "runtime/collector/marking-team.c"
#include "runtime/collector/marking.c"
#include "runtime/collector/mortal-objects.c"
#include "runtime/collector/scanning.c"
#include "runtime/collector/sorting.c"
#include "runtime/collector/strays.c"
#include "runtime/linux/marking-helpers.c"
#include "runtime/objects/array-types.c"
#include "runtime/objects/bytes.c"
#include "runtime/objects/casts.c"
// NOLINTEND(bugprone-suspicious-include)

#include <sys/mman.h>

Hosted hosted;
const Image *hosted_image = &hosted.image;

static void *reservation;
static size_t reservation_size, limit_on_memory;
static const char *stress_setting;

void *platform_reserve(size_t size) {
    reservation_size = size;
    reservation = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return reservation == MAP_FAILED ? NULL : reservation;
}

size_t platform_address_space(void) { return (size_t)16 << 30; }

bool platform_commit(void *start, size_t size) {
    return size <= hosted.most_committed_bytes && mprotect(start, size, PROT_READ | PROT_WRITE) == 0;
}

bool platform_commit_cards(uint8_t *cards, size_t size, size_t first) {
    (void)first;
    return platform_commit(cards, size);
}

void platform_discard(void *start, size_t size) {
    hosted.discarded_bytes += size;
    madvise(start, size, MADV_DONTNEED);
}

void platform_prefer_large_pages(void *start, size_t size, bool prefers) {
    (void)start;
    if (!prefers) hosted.small_page_bytes += size;
}

int32_t pencil_processor_count(void) { return 4; }
size_t platform_memory_limit(void) { return limit_on_memory; }
const char *platform_setting(const char *name) { return strcmp(name, "PENCIL_GC_STRESS") ? NULL : stress_setting; }
bool platform_begin_collection(void) { return false; }
void platform_end_collection(bool state) { (void)state; }
void abort_in_interrupt(void) { abort(); }
void write_error(const char *text) { (void)text; }
void pencil_abort(void) { throw_failure((Failure)ABORTED); }
uint64_t platform_nanoseconds(void) { return __atomic_add_fetch(&hosted.now, hosted.tick, __ATOMIC_RELAXED); }

void throw_failure(Failure failure) {
    hosted.failure = (int)failure;
    longjmp(hosted.catcher, 1);
}

void throw_invalid_cast(const TypeDescriptor *actual, const TypeDescriptor *wanted) {
    (void)actual, (void)wanted;
    throw_failure(FAILURE_INVALID_CAST);
}

void mark_callers(const Thread *thread, const SafePoint *point, const void *stack_top) {
    (void)thread, (void)point, (void)stack_top;
    mark_pointers(hosted.pointers, hosted.pointers + HOSTED_ROOT_COUNT);
}

void *enter_safe_point(uintptr_t a, uintptr_t b, uintptr_t c, const void *function, const SafePoint **point) {
    static const SafePoint unread;
    *point = &unread;
    return ((void *(*)(uintptr_t, uintptr_t, uintptr_t))function)(a, b, c);
}

void pencil_throw_null_reference(void) { throw_failure(FAILURE_NULL_REFERENCE); }

void pencil_finalize(Object *object) { hosted.finalized[hosted.finalized_count++ % HOSTED_MOST_FINALIZED] = object; }

static void forget_everything(void) {
    if (reservation) munmap(reservation, reservation_size);
    free(only_thread);
    for (Chunk *next; chunks; chunks = next) {
        next = chunks->next;
        free(chunks);
    }
    free_handles = NULL;
    free(queues[0].objects);
    free(queues[1].objects);
    memset(queues, 0, sizeof queues);
    heap = (Heap){0};
    collector = (Collector){0};
    mortal_objects = (MortalObjects){0};
    sliced_marker = (Marker){0};
    overflowed_markers = 0;
    memset(&trust, 0, sizeof trust);
}

void hosted_start(size_t memory_limit, const char *stress) {
    forget_everything();
    limit_on_memory = memory_limit;
    stress_setting = stress;
    hosted = (Hosted){.image.roots_size = sizeof hosted.roots, .most_committed_bytes = SIZE_MAX};
    hosted_point(&hosted.image.roots, hosted.roots);
    only_thread = calloc(1, THREAD_STATICS_OFFSET);
    if (!only_thread || !collector_initialize()) abort();
    collector_add_thread(only_thread);
}

void hosted_store(Object *object, size_t offset, Object *value) {
    Object **field = (Object **)((uint8_t *)object + offset);
    *field = value;
    only_thread->state.cards[(uint32_t)(uintptr_t)field >> CARD_SHIFT] = 1;
}

Object *hosted_new(const TypeDescriptor *type) {
    if (type->base_size > LARGEST_INLINE_ALLOCATION) return pencil_new_object(type);
    AllocationRun *run = &only_thread->state.runs[type->base_size / 8 - 2];
    if ((uintptr_t)run->cursor + type->base_size > (uintptr_t)run->limit) return pencil_new_object(type);
    Object *object = (Object *)run->cursor;
    run->cursor += type->base_size;
    object->type = type;
    return object;
}

Object *hosted_add_mortal(const TypeDescriptor *type) {
    uint32_t index = hosted.image.mortal_count++;
    Object *object = (Object *)hosted.mortals[index];
    object->type = type;
    hosted_point(&hosted.mortal_table[index], object);
    hosted_point(&hosted.image.mortal_objects, hosted.mortal_table);
    hosted_point(&hosted.image.mortal_links, hosted.mortal_links);
    return object;
}

void hosted_point(Relative *field, const void *target) { point(field, target); }
