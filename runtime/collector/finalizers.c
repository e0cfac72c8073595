#include "runtime/collector/finalizers.h"

#include "runtime/collector/heap.h"
#include "runtime/collector/marking.h"
#include "runtime/managed.h"
#include "runtime/threading.h"

#include <stdlib.h>

typedef struct Queue {
    Object **objects;
    size_t first, end, capacity;
} Queue;

// Critical finalizers have the second, which waits until the first is empty.
static Queue queues[2];
static bool is_running;

static bool has_finalizer(const Object *object) {
    return object->type->flags & TYPE_HAS_FINALIZER && heap_contains(object);
}

void pencil_register_finalizer(Object *object) {
    if (!has_finalizer(object)) return;
    size_t offset = heap_offset(object);
    __atomic_fetch_or(&heap.finalizable[offset / CARD_SIZE], bitmap_bit(offset), __ATOMIC_RELAXED);
    block_at(offset)->has_finalizable = true;
}

void pencil_suppress_finalizer(Object *object) {
    if (!has_finalizer(object)) return;
    size_t offset = heap_offset(object);
    __atomic_fetch_and(&heap.finalizable[offset / CARD_SIZE], ~bitmap_bit(offset), __ATOMIC_RELAXED);
}

void finalizers_mark_queued(void) {
    for (Queue *queue = queues; queue < queues + 2; queue++)
        for (size_t i = queue->first; i < queue->end; i++) mark_object(queue->objects[i]);
}

// Without memory for the queue, the object stays finalizable and a later full collection finds it again.
static void enqueue(Object *object) {
    Queue *queue = &queues[(object->type->flags & TYPE_HAS_CRITICAL_FINALIZER) != 0];
    if (queue->end == queue->capacity) {
        size_t capacity = queue->capacity * 2 + 256;
        size_t old_size = queue->capacity * sizeof(Object *), size = capacity * sizeof(Object *);
        Object **objects =
            threading ? threading->reallocate(queue->objects, old_size, size) : realloc(queue->objects, size);
        if (!objects) return;
        queue->objects = objects;
        queue->capacity = capacity;
    }
    queue->objects[queue->end++] = object;
}

static __attribute__((noinline)) size_t queue_unmarked_in(const Block *block) {
    if (!block->has_finalizable) return 0;
    size_t found = 0;
    size_t first = block_offset(block) / CARD_SIZE;
    for (size_t i = first; i < first + CARDS_PER_BLOCK; i++) {
        for (uint64_t bits = heap.finalizable[i] & ~heap.marks[i]; bits; bits &= bits - 1) {
            Object *object = bitmap_first_object(i, bits);
            enqueue(object);
            mark_object(object);
            found++;
        }
    }
    return found;
}

size_t finalizers_queue_unmarked(bool is_full) {
    size_t found = 0;
    if (is_full)
        for (const Block *block = heap.blocks; block < heap_blocks_end(); block++) found += queue_unmarked_in(block);
    else
        for (const Block *block = heap.young_blocks; block; block = block->next) found += queue_unmarked_in(block);
    return found;
}

static Object *dequeue(void) {
    Object *object = NULL;
    lock_heap();
    for (Queue *queue = queues; !object && queue < queues + 2; queue++) {
        if (queue->first < queue->end) object = queue->objects[queue->first++];
        if (queue->first == queue->end) queue->first = queue->end = 0;
    }
    unlock_heap();
    return object;
}

void pencil_run_finalizers(void) {
    if (is_running) return;
    is_running = true;
    // Only as many as are due now, since finalizers can make more for ever.
    lock_heap();
    size_t count = queues[0].end - queues[0].first + queues[1].end - queues[1].first;
    unlock_heap();
    for (Object *object; (object = count ? dequeue() : NULL); count--) {
        if (!bitmap_has(heap.finalizable, heap_offset(object))) continue;
        pencil_suppress_finalizer(object);
        pencil_finalize(object);
    }
    is_running = false;
}
