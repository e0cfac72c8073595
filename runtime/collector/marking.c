#include "runtime/collector/marking.h"

#include "runtime/collector/heap.h"
#include "runtime/collector/mortal-objects.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))

// How many objects wait between their prefetch and their scan.
enum { PREFETCH_DISTANCE = 8 };

// What the loops need at each reference. They work on a copy, so that it stays in registers.
typedef struct Marker {
    uintptr_t base;
    size_t size;
    uint64_t *marks;
    Object **top;
    Object **end;
} Marker;

static Marker shared_marker;
static const uint64_t *old_objects;
static bool has_overflowed;
static size_t work;

static __attribute__((noinline, cold)) void defer_scan(size_t offset) {
    block_at(offset)->needs_rescan = true;
    has_overflowed = true;
}

INLINE void visit(Marker *marker, Object *object) {
    size_t offset = (uintptr_t)object - marker->base;
    if (offset >= marker->size) {
        if (is_traced_mortal((uintptr_t)object)) mark_mortal((uintptr_t)object);
        return;
    }
    if (bitmap_has(marker->marks, offset)) return;
    marker->marks[offset / CARD_SIZE] |= bitmap_bit(offset);
    if (marker->top == marker->end)
        defer_scan(offset);
    else
        *marker->top++ = object;
}

INLINE void scan_short_map(Marker *marker, Object *const *words, uint64_t map) {
    for (; map; map &= map - 1) visit(marker, words[__builtin_ctzll(map)]);
}

// Only the references at offsets from `from` up to `to`.
INLINE void scan_long_map(Marker *marker, const uint8_t *start, const ReferenceMap *map, size_t from, size_t to) {
    uint32_t low = 0;
    for (uint32_t high = from ? map->count : 0; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (map->offsets[middle] < from)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < map->count && map->offsets[low] < to; low++)
        visit(marker, *(Object *const *)(start + map->offsets[low]));
}

// Scans at least the bytes of an object from offset `from` up to `to`. Its type has references.
static void scan_part(const Object *object, size_t from, size_t to) {
    Marker marker = shared_marker;
    const TypeDescriptor *type = object->type;
    const uint8_t *start = (const uint8_t *)object;
    const ReferenceMap *long_map = type->flags & TYPE_HAS_LONG_MAP ? long_map_of(type) : NULL;
    uint64_t short_map = type->references;
    size_t at = 0, stride = type->base_size, size = object_size(object);
    if (is_array_type(type)) {
        at = type->base_size;
        stride = type->element_size;
        if (from > at) at = stride == sizeof(Object *) ? from : from - (from - at) % stride;
    }
    if (to > size) to = size;
    if (to > at) work += (to - at) / sizeof(Object *);

    if (long_map)
        for (; at < to; at += stride) scan_long_map(&marker, start + at, long_map, from > at ? from - at : 0, to - at);
    else if (stride == sizeof(Object *))
        for (; at < to; at += stride) visit(&marker, *(Object *const *)(start + at));
    else
        for (; at < to; at += stride) scan_short_map(&marker, (Object *const *)(start + at), short_map);
    shared_marker.top = marker.top;
}

INLINE void scan(Marker *marker, const Object *object) {
    const TypeDescriptor *type = object->type;
    if (!(type->flags & TYPE_HAS_REFERENCES)) return;
    if (!(type->flags & TYPE_HAS_LONG_MAP) && !is_array_type(type)) {
        scan_short_map(marker, (Object *const *)object, type->references);
        return;
    }
    shared_marker.top = marker->top;
    scan_part(object, 0, SIZE_MAX);
    marker->top = shared_marker.top;
}

static void drain_stack(void) {
    Marker marker = shared_marker;
    Object **bottom = heap.mark_stack;
    const Object *waiting[PREFETCH_DISTANCE];
    size_t entered = 0, left = 0;
    for (;;) {
        while (marker.top != bottom && entered - left < PREFETCH_DISTANCE) {
            const Object *object = *--marker.top;
            __builtin_prefetch(object);
            waiting[entered++ % PREFETCH_DISTANCE] = object;
        }
        if (entered == left) break;
        scan(&marker, waiting[left++ % PREFETCH_DISTANCE]);
    }
    shared_marker.top = bottom;
    work += entered * WORK_PER_OBJECT;
}

// Scans the marked objects that start in a card.
static void scan_starting_in(size_t card_index) {
    Marker marker = shared_marker;
    for (uint64_t bits = marker.marks[card_index]; bits; bits &= bits - 1)
        scan(&marker, bitmap_first_object(card_index, bits));
    shared_marker.top = marker.top;
}

static void scan_mortal(const Object *object) {
    if (object->type->flags & TYPE_HAS_REFERENCES) scan_part(object, 0, SIZE_MAX);
}

void mark_reachable(void) {
    for (;;) {
        drain_stack();
        const Object *mortal = next_mortal_to_scan();
        if (mortal) {
            scan_mortal(mortal);
            continue;
        }
        if (!has_overflowed) return;
        has_overflowed = false;
        for (Block *block = heap.blocks; block < heap_blocks_end(); block++) {
            if (!block->needs_rescan) continue;
            block->needs_rescan = false;
            for (size_t i = 0; i < CARDS_PER_BLOCK; i++) {
                scan_starting_in(block_offset(block) / CARD_SIZE + i);
                drain_stack();
            }
        }
    }
}

bool is_reached(const Object *object) {
    return is_traced_mortal((uintptr_t)object) ? is_mortal_marked((uintptr_t)object) : is_marked(object);
}

__attribute__((noinline)) void mark_object(Object *object) { visit(&shared_marker, object); }

// Where the cell or large object starts that holds an offset. The block is not free.
static size_t start_of(const Block *block, size_t offset) {
    if (block->kind == BLOCK_CELLS) return offset - (uint32_t)(offset % BLOCK_SIZE) % block->cell_size;
    return block_offset(block->kind == BLOCK_LARGE ? block : block - block->span);
}

// Garbage must never be found, since what it refers to may have been reused.
static Object *object_holding(size_t offset) {
    if (offset >= heap.used_size) return NULL;
    const Block *block = block_at(offset);
    if (block->kind == BLOCK_FREE) return NULL;
    size_t start = start_of(block, offset);
    Object *object = (Object *)(heap.base + start);
    if (block->kind == BLOCK_CELLS && !bitmap_has(old_objects, start) &&
        (start % BLOCK_SIZE >= block->swept || !object->type))
        return NULL;
    return offset - start < object_size(object) ? object : NULL;
}

static __attribute__((noinline)) void mark_words(const void *start, const void *end, bool may_be_past_end) {
    const uintptr_t base = shared_marker.base, size = shared_marker.size;
    for (const uintptr_t *word = start; word + 1 <= (const uintptr_t *)end; word++) {
        size_t offset = *word - base;
        for (uintptr_t back = 0; back <= may_be_past_end; back++)
            if (is_traced_mortal(*word - back)) mark_mortal(*word - back);
        if (offset > size) continue;
        Object *object = object_holding(offset);
        mark_object(object);
        work += WORK_PER_OBJECT;
        if (!may_be_past_end || (object && heap_offset(object) != offset)) continue;
        Object *before = object_holding(offset - 1);
        if (before && !is_object_type(before->type)) mark_object(before);
    }
    if (start < end) work += (size_t)((const uint8_t *)end - (const uint8_t *)start) / sizeof(uintptr_t);
}

void mark_references(const void *start, const void *end) { mark_words(start, end, false); }

void mark_pointers(const void *start, const void *end) { mark_words(start, end, true); }

static void scan_card(const Block *block, size_t offset) {
    size_t start = start_of(block, offset);
    const Object *object = (const Object *)(heap.base + start);
    if (start != offset && bitmap_has(heap.marks, start) && object->type->flags & TYPE_HAS_REFERENCES)
        scan_part(object, offset - start, offset - start + CARD_SIZE);
    else if (block->kind == BLOCK_LARGE && object->type->flags & TYPE_HAS_REFERENCES)
        scan_part(object, 0, CARD_SIZE);
    if (block->kind == BLOCK_CELLS) scan_starting_in(offset / CARD_SIZE);
    work += WORK_PER_CARD;
}

static uint64_t *cards_of(size_t offset) {
    return (uint64_t *)(heap.cards + ((uint32_t)((uintptr_t)heap.base + offset) >> CARD_SHIFT));
}

// Reads a card only if `scans`, and writes none that is clean: most of the table is never given memory.
static void visit_cards(bool scans, bool cleans) {
    _Static_assert(CARDS_PER_BLOCK == 4 * sizeof(uint64_t), "the cards of a block are four words");
    for (size_t offset = 0; offset < heap.used_size; offset += BLOCK_SIZE) {
        uint64_t *cards = cards_of(offset);
        if (!(cards[0] | cards[1] | cards[2] | cards[3])) continue;
        const Block *block = block_at(offset);
        if (scans && (block->kind == BLOCK_LARGE_TAIL ? block - block->span : block)->old_bytes)
            for (size_t i = 0; i < CARDS_PER_BLOCK / 8; i++)
                for (uint64_t bytes = cards[i]; bytes; bytes &= bytes - 1)
                    scan_card(block, offset + (i * 8 + (size_t)__builtin_ctzll(bytes) / 8) * CARD_SIZE);
        if (cleans) memset(cards, 0, CARDS_PER_BLOCK);
    }
    work += heap.used_size / BLOCK_SIZE * 2;
}

void marking_begin(bool is_full) {
    work = 0;
    old_objects = heap.marks;
    if (is_full) {
        uint64_t *previous = heap.marks;
        heap.marks = memset(heap.spare_marks, 0, heap.used_size / 64);
        heap.spare_marks = previous;
    }
    shared_marker = (Marker){
        .base = (uintptr_t)heap.base,
        .size = heap.used_size,
        .marks = heap.marks,
        .top = heap.mark_stack,
        .end = heap.mark_stack + heap.committed_size / BYTES_PER_MARK_STACK_ENTRY,
    };
    bool shares_cards = heap.used_size > (size_t)CARD_COUNT * CARD_SIZE;
    visit_cards(!is_full, !shares_cards);
    if (shares_cards) visit_cards(false, true);
}

bool marking_is_complete(void) {
    for (size_t card_index = 0; card_index < heap.used_size / CARD_SIZE; card_index++)
        if (heap.marks[card_index]) scan_starting_in(card_index);
    return shared_marker.top == heap.mark_stack;
}

size_t marking_work(void) { return work; }

void marking_add_work(size_t amount) { work += amount; }
