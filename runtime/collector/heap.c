// Reserves the heap, grows it, and hands out its blocks.
#include "runtime/collector/heap.h"

#include "runtime/platform.h"

#include <string.h>

enum { TABLE_COUNT = 7, LEAST_HEAP_FOR_LARGE_TABLES = 128 << 20 };

Heap heap;

static size_t round_up(size_t size, size_t unit) { return (size + unit - 1) & ~(unit - 1); }

typedef struct Tables {
    void *fields[TABLE_COUNT];
    size_t sizes[TABLE_COUNT];
    size_t total_size;
} Tables;

// The tables that a heap of this size needs.
static Tables tables_for(size_t heap_size) {
    size_t block_count = heap_size / BLOCK_SIZE;
    Tables tables = {
        .fields = {&heap.blocks, &heap.taken, &heap.young, &heap.marks, &heap.spare_marks, &heap.finalizable,
                   &heap.mark_stack},
        .sizes = {block_count * sizeof(Block), block_count / 8, block_count / 8, heap_size / 64, heap_size / 64,
                  heap_size / 64, heap_size / BYTES_PER_MARK_STACK_ENTRY * sizeof(Object *)},
    };
    for (int i = 0; i < TABLE_COUNT; i++) {
        tables.sizes[i] = round_up(tables.sizes[i], SMALL_PAGE);
        tables.total_size += tables.sizes[i];
    }
    return tables;
}

static bool commit(size_t size) {
    if (size > heap.reserved_size) return false;
    Tables tables = tables_for(size);
    for (int i = 0; i < TABLE_COUNT; i++)
        if (!platform_commit(*(void **)tables.fields[i], tables.sizes[i])) return false;
    if (!platform_commit(heap.base, size)) return false;
    // Marking reads the bitmaps at random. Their first large pages would be wasted on a small heap.
    if (heap.committed_size <= LEAST_HEAP_FOR_LARGE_TABLES && size > LEAST_HEAP_FOR_LARGE_TABLES)
        platform_prefer_large_pages(heap.marks, (size_t)((uint8_t *)heap.finalizable - (uint8_t *)heap.marks), true);
    heap.committed_size = size;
    return true;
}

static bool reserve(size_t size) {
    Tables tables = tables_for(size);
    uint8_t *next = platform_reserve(CARD_COUNT + tables.total_size + LARGE_PAGE + size);
    if (!next) return false;
    heap.cards = next;
    next += CARD_COUNT;
    for (int i = 0; i < TABLE_COUNT; i++) {
        *(void **)tables.fields[i] = next;
        next += tables.sizes[i];
    }
    heap.base = next + (-(uintptr_t)next & (LARGE_PAGE - 1));
    heap.reserved_size = size;
    return true;
}

bool heap_initialize(void) {
    size_t size = platform_address_space() / 8 * 7; // The tables take the rest.
    for (;; size = size / 4 * 3) {
        if (size < LARGE_PAGE) return false;
        if (reserve(size & ~(size_t)(LARGE_PAGE - 1))) break;
    }
    // A short program would spend longer on having its first large page zeroed than on all else.
    platform_prefer_large_pages(heap.base + LARGE_PAGE, heap.reserved_size - LARGE_PAGE, true);
    size_t first_card = (uint32_t)(uintptr_t)heap.base >> CARD_SHIFT;
    return platform_commit_cards(heap.cards, CARD_COUNT, first_card) && commit(LARGE_PAGE);
}

size_t heap_limit(void) {
    if (!heap.limit) heap.limit = platform_memory_limit();
    return heap.limit < heap.reserved_size ? heap.limit : heap.reserved_size;
}

// The first block from `index` up to `end` that is taken, or free if `flip` is all ones. Else `end`.
static size_t find_block(size_t index, size_t end, uint64_t flip) {
    for (; index < end; index = (index | 63) + 1) {
        uint64_t bits = (heap.taken[index / 64] ^ flip) >> (index % 64);
        if (!bits) continue;
        index += (size_t)__builtin_ctzll(bits);
        break;
    }
    return index < end ? index : end;
}

// The row may go on past the used part of the heap.
static size_t find_free_row(size_t count) {
    size_t used_count = heap.used_size / BLOCK_SIZE;
    size_t *hint = &heap.search_hints[(count < SEARCH_HINT_COUNT ? count : SEARCH_HINT_COUNT) - 1];
    size_t first = *hint;
    for (;;) {
        first = find_block(first, used_count, UINT64_MAX);
        size_t end = first + count < used_count ? first + count : used_count;
        size_t obstacle = find_block(first, end, 0);
        if (obstacle == end) break;
        first = obstacle;
    }
    if (count <= SEARCH_HINT_COUNT) *hint = first;
    return first;
}

static bool extend_to(size_t size) {
    if (size > heap.committed_size) {
        size_t least = round_up(size, LARGE_PAGE);
        if (!commit(round_up(least + least / 2, LARGE_PAGE)) && !commit(least)) return false;
    }
    heap.used_size = size;
    return true;
}

Block *heap_take_blocks(size_t count) {
    size_t taken_size = (heap.taken_count + count) * BLOCK_SIZE;
    if (taken_size > LARGE_PAGE && taken_size > heap_limit()) return NULL;
    size_t first = find_free_row(count);
    size_t end = first + count;
    if (end * BLOCK_SIZE > heap.used_size && !extend_to(end * BLOCK_SIZE)) return NULL;

    for (size_t i = first; i < end; i++) {
        heap.taken[i / 64] |= UINT64_C(1) << (i % 64);
        heap.dirty_free_count -= heap.blocks[i].is_dirty;
    }
    heap.taken_count += count;
    if (heap.limit && taken_size + heap.dirty_free_count * BLOCK_SIZE > heap.limit) heap_trim(0);
    return &heap.blocks[first];
}

void heap_free_blocks(Block *first, size_t count) {
    size_t index = (size_t)(first - heap.blocks);
    if (first->has_small_pages) platform_prefer_large_pages(heap.base + block_offset(first), count * BLOCK_SIZE, true);
    for (size_t i = index; i < index + count; i++) {
        heap.blocks[i] = (Block){.kind = BLOCK_FREE, .is_dirty = true};
        heap.taken[i / 64] &= ~(UINT64_C(1) << (i % 64));
    }
    heap.taken_count -= count;
    heap.dirty_free_count += count;
    memset(heap.search_hints, 0, sizeof heap.search_hints);
}

static bool is_dirty_and_free(size_t index) {
    return heap.blocks[index].is_dirty && !(heap.taken[index / 64] >> (index % 64) & 1);
}

void heap_trim(size_t kept_bytes) {
    size_t kept_count = kept_bytes / BLOCK_SIZE;
    size_t index = heap.used_size / BLOCK_SIZE;
    while (heap.dirty_free_count > kept_count) {
        while (!is_dirty_and_free(index - 1)) index--;
        size_t end = index;
        for (; heap.dirty_free_count > kept_count && is_dirty_and_free(index - 1); heap.dirty_free_count--)
            heap.blocks[--index].is_dirty = false;
        platform_discard(heap.base + index * BLOCK_SIZE, (end - index) * BLOCK_SIZE);
    }
}
