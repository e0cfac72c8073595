#include "runtime/collector/allocation.h"

#include "abi/image.h"
#include "runtime/collector/collector.h"
#include "runtime/collector/finalizers.h"
#include "runtime/collector/heap.h"
#include "runtime/collector/large-objects.h"
#include "runtime/collector/marking.h"
#include "runtime/collector/stack-roots.h"
#include "runtime/collector/strays.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/exceptions/traces.h"
#include "runtime/threading.h"

#include <string.h>

enum { LONGEST_ARRAY = 0x7fffffc7, LONGEST_STRING = 0x3fffffdf, LEAST_BLOCKS_FOR_LENDING = (1 << 20) / BLOCK_SIZE };

// The offset of the block's first old object after `offset`, or the end of its cells.
static uint32_t next_old_cell(const Block *block, const uint64_t *marks, uint32_t offset) {
    uint64_t bits = marks[offset / CARD_SIZE] >> (offset / 8 % 64);
    if (bits) return offset + (uint32_t)__builtin_ctzll(bits) * 8;
    for (uint32_t i = offset / CARD_SIZE + 1; block->old_bytes && i < CARDS_PER_BLOCK; i++)
        if (marks[i]) return i * CARD_SIZE + (uint32_t)__builtin_ctzll(marks[i]) * 8;
    return block->cells_end;
}

static inline Gap next_free_cells(const Block *block) {
    if (__builtin_expect(block->has_strays, 0)) return next_gap(block, block->swept, block->cell_size);
    const uint64_t *marks = heap.marks + block_offset(block) / CARD_SIZE;
    uint32_t start = block->swept;
    while (start < block->cells_end && bitmap_has(marks, start)) start += block->cell_size;
    return start == block->cells_end ? (Gap){0, 0} : (Gap){start, next_old_cell(block, marks, start)};
}

// Makes the block's next free cells the run of their class, less the first, which it returns. Null if there are none.
static inline uint8_t *sweep(Thread *thread, Block *block) {
    Gap gap = next_free_cells(block);
    if (!gap.end) return NULL;
    // With runs of one cell, every allocation comes here to be counted.
    uint32_t size = collector.stress_interval ? block->cell_size : gap.end - gap.start;
    block->swept = (uint16_t)(gap.start + size);
    thread->allocated_bytes += size;
    uint8_t *cell = heap.base + block_offset(block) + gap.start;
    thread_runs(thread)[block->size_class] = (AllocationRun){cell + block->cell_size, cell + size};
    return block->is_dirty ? memset(cell, 0, size) : cell;
}

// Memory that the program has already is used before any more.
static Block *take_cells(uint32_t size_class, bool is_last_resort) {
    heap.wanted_classes[0] |= UINT64_C(1) << size_class;
    Block *block = pop_block(&heap.sparse_blocks[size_class]);
    if (!block) block = pop_block(&heap.unlent_blocks[size_class]);
    if (block) return block;
    if (!heap.dirty_free_count && heap.taken_count >= LEAST_BLOCKS_FOR_LENDING) block = borrow_block(size_class, false);
    if (!block) block = heap_take_blocks(1);
    if (!block && is_last_resort) block = borrow_block(size_class, true);
    if (!block) return NULL;
    uint32_t size = size_of_class(size_class);
    block->kind = BLOCK_CELLS;
    block->size_class = (uint8_t)size_class;
    block->cell_size = heap.cell_sizes[size_class] = (uint16_t)size;
    block->cells_end = (uint16_t)(BLOCK_SIZE - BLOCK_SIZE % size);
    return block;
}

// The thread is busy if it succeeds.
static __attribute__((cold, noinline)) Block *take_next_block(Thread *thread, uint32_t size_class) {
    lock_heap();
    collector_count_bytes(thread);
    if (collector.young_bytes >= collector.young_budget) collect(thread, COLLECT_AS_DUE);
    Block *block = take_cells(size_class, false);
    if (!block) {
        collect(thread, COLLECT_ALL);
        block = take_cells(size_class, true);
    }
    if (block) {
        push_block(&heap.young_blocks, block);
        thread->blocks[size_class] = block;
        begin_busy(thread);
    }
    unlock_heap();
    return block;
}

static Object *allocate_in_next_run(Thread *thread, const TypeDescriptor *type, uint32_t size_class) {
    begin_busy(thread);
    Block *block = thread->blocks[size_class];
    Object *object;
    while (!block || !(object = (Object *)sweep(thread, block))) {
        end_busy(thread);
        block = take_next_block(thread, size_class);
        if (!block) return NULL;
    }
    object->type = type;
    end_busy(thread);
    return object;
}

// Null if the run is used up. A collection may empty the run at any point in this, so the steps are those of compiled
// code, in the same order.
static inline Object *take_from_run(const TypeDescriptor *type, uint32_t size_class) {
    volatile AllocationRun *run = &thread_runs(current_thread())[size_class];
    uint8_t *cell = run->cursor;
    if (cell >= run->limit) return NULL;
    run->cursor = cell + (size_class < INLINE_CLASS_COUNT ? size_of_class(size_class) : heap.cell_sizes[size_class]);
    __asm__ volatile("" : "+r"(cell));
    ((Object *)cell)->type = type;
    return (Object *)cell;
}

void finish_interrupted_allocation(uintptr_t address) {
    Object *cell = (Object *)address;
    if (!heap_contains(cell)) return;
    const Block *block = block_at(heap_offset(cell));
    size_t offset = heap_offset(cell) % BLOCK_SIZE;
    if (block->kind != BLOCK_CELLS || offset >= block->swept || offset % block->cell_size || cell->type) return;
    if (block->has_strays && is_overlapped_by_old(heap_offset(cell), block->cell_size)) return;
    const TypeDescriptor *array_class = relative_target(&pencil_image.array_class);
    cell->type = relative_target(&array_class->base);
}

static __attribute__((cold, noinline)) Object *allocate_large(Thread *thread, const TypeDescriptor *type, size_t size,
                                                              uint32_t length) {
    bool may_share = !(type->flags & TYPE_HAS_FINALIZER); // A collection looks for those only in first blocks.
    lock_heap();
    collector_count_bytes(thread);
    if (collector.young_bytes + size / 2 >= collector.young_budget) collect(thread, COLLECT_AS_DUE);
    uint8_t *room = take_large_room(size, may_share);
    if (!room) {
        collect(thread, COLLECT_ALL);
        room = take_large_room(size, may_share);
    }
    if (!room) {
        unlock_heap();
        return NULL;
    }
    thread->allocated_bytes += size;
    collector_count_bytes(thread);
    begin_busy(thread);
    unlock_heap();

    zero_large_room(room, size);
    Object *object = (Object *)room;
    object->type = type;
    object->length = length;
    end_busy(thread);
    return object;
}

// These two run at a safe point. The length is zero for an object that has none.
static __attribute__((noinline)) Object *try_allocate(const TypeDescriptor *type, size_t size, uint32_t length) {
    Thread *thread = current_thread();
    if (thread->is_interrupt) abort_in_interrupt();
    if (collector.stress_interval) collector_count_stress(thread);
    bool has_finalizer = type->flags & TYPE_HAS_FINALIZER;
    Object *object;
    if (size + has_finalizer > LARGEST_CELL) {
        object = allocate_large(thread, type, size, length);
    } else {
        uint32_t size_class = has_finalizer ? class_of_finalizable_size((uint32_t)size) : class_of_size((uint32_t)size);
        object = take_from_run(type, size_class);
        if (!object) object = allocate_in_next_run(thread, type, size_class);
        if (object) object->length = length;
    }
    if (object && has_finalizer) pencil_register_finalizer(object);
    return object;
}

static Object *allocate(const TypeDescriptor *type, size_t size, uint32_t length) {
    Object *object = try_allocate(type, size, length);
    if (object) return object;
    current_thread()->safe_point = NULL;
    throw_failure(FAILURE_OUT_OF_MEMORY);
}

Object *pencil_new_object(const TypeDescriptor *type) {
    uint32_t size = type->base_size;
    bool is_plain = size <= LARGEST_CELL && !(type->flags & TYPE_HAS_FINALIZER);
    Object *object = is_plain ? take_from_run(type, class_of_size(size)) : NULL;
    return object ? object : call_at_safe_point(allocate, (uintptr_t)type, size, 0);
}

static inline size_t size_of_array(const TypeDescriptor *type, int64_t length) {
    return (type->base_size + (size_t)length * type->element_size + 7) & ~(size_t)7;
}

Object *pencil_try_new_array(const TypeDescriptor *type, int64_t length) {
    return call_at_safe_point(try_allocate, (uintptr_t)type, size_of_array(type, length), (uintptr_t)length);
}

Object *pencil_new_array(const TypeDescriptor *type, int64_t length) {
    size_t size = size_of_array(type, length);
    Object *array = size <= LARGEST_CELL ? take_from_run(type, class_of_size((uint32_t)size)) : NULL;
    if (!array) return call_at_safe_point(allocate, (uintptr_t)type, size, (uintptr_t)length);
    array->length = (uint32_t)length;
    return array;
}

Object *pencil_new_vector(const TypeDescriptor *type, int64_t length) {
    if ((uint64_t)length > LONGEST_STRING) {
        if (!is_array_type(type)) throw_failure(FAILURE_STRING_TOO_LONG);
        if (length < 0 || length > INT32_MAX) throw_failure(FAILURE_OVERFLOW);
        if (length > LONGEST_ARRAY) throw_failure(FAILURE_ARRAY_TOO_LONG);
    }
    return pencil_new_array(type, length);
}

// The copy is young and needs no cards marked, unless another thread collects meanwhile.
Object *pencil_clone(const Object *original) {
    const TypeDescriptor *type = original->type;
    Object *copy = has_length(type) ? pencil_new_array(type, original->length) : pencil_new_object(type);
    if (!threading || !(type->flags & TYPE_HAS_REFERENCES)) return memcpy(copy, original, object_size(original));
    threading->copy_references(copy, original, object_size(original));
    return copy;
}
