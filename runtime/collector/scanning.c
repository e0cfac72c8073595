// The loops here work on a copy of the marker, so that it stays in registers.
#include "runtime/collector/scanning.h"

#include "runtime/collector/heap.h"
#include "runtime/collector/mortal-objects.h"

#define INLINE static inline __attribute__((always_inline))

// How many objects wait between their prefetch and their scan.
enum { PREFETCH_DISTANCE = 8 };

uint8_t overflowed_markers;

static __attribute__((noinline, cold)) void defer_scan(const Object *entry, uint8_t kind) {
    Block *block = block_at(heap_offset(entry));
    if ((uintptr_t)entry & 1) block -= block->span;
    block->needs_rescan |= kind;
    overflowed_markers |= kind;
}

INLINE void push(Marker *marker, Object *entry) {
    if (marker->top == marker->end)
        defer_scan(entry, marker->kind);
    else
        *marker->top++ = entry;
}

INLINE void visit(Marker *marker, Object *object) {
    size_t offset = (uintptr_t)object - marker->base;
    if (offset >= marker->size) {
        if (is_traced_mortal((uintptr_t)object)) mark_mortal((uintptr_t)object);
        return;
    }
    if (bitmap_has(marker->marks, offset)) return;
    // Two markers may both take the object, which costs less than asking which of them set the bit.
    if (marker->is_shared)
        __atomic_fetch_or(&marker->marks[offset / CARD_SIZE], bitmap_bit(offset), __ATOMIC_RELAXED);
    else
        marker->marks[offset / CARD_SIZE] |= bitmap_bit(offset);
    push(marker, object);
}

void marker_visit(Marker *marker, Object *object) { visit(marker, object); }

void marker_adopt(Marker *marker, Object *const *entries, size_t count) {
    for (size_t i = 0; i < count; i++) push(marker, entries[i]);
}

INLINE void scan_short_map(Marker *marker, Object *const *words, uint64_t map) {
    for (; map; map &= map - 1) visit(marker, words[__builtin_ctzll(map)]);
}

// Only the references at offsets from `from` up to `to`.
static void scan_long_map(Marker *marker, const uint8_t *start, const ReferenceMap *map, size_t from, size_t to) {
    uint32_t low = 0;
    for (uint32_t high = from ? map->count : 0; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (map->offsets[middle] < from)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < map->count && map->offsets[low] < to; low++)
        marker_visit(marker, *(Object *const *)(start + map->offsets[low]));
}

// Most of what an old array holds is old. The bitmap of young blocks says so too, and unlike the marks it stays in the
// cache.
INLINE void visit_young(Marker *marker, Object *const *element, Object *const *end) {
    const uint64_t *young = heap.young;
    for (; element < end; element++) {
        size_t offset = (uintptr_t)*element - marker->base, block = offset >> BLOCK_SHIFT;
        if (offset < marker->size && young[block / 64] >> (block % 64) & 1) visit(marker, *element);
    }
}

void marker_scan_part(Marker *marker, const Object *object, size_t from, size_t to) {
    const TypeDescriptor *type = object->type;
    const uint8_t *start = (const uint8_t *)object;
    size_t at = 0, stride = type->base_size, size = object_size(object);
    if (is_array_type(type)) {
        at = type->base_size;
        stride = type->element_size;
        if (from > at) at = stride == sizeof(Object *) ? from : from - (from - at) % stride;
    }
    if (to > size) to = size;
    if (to > at) marker->work += (to - at) / sizeof(Object *);
    if (type->flags & TYPE_HAS_LONG_MAP) {
        for (; at < to; at += stride)
            scan_long_map(marker, start + at, long_map_of(type), from > at ? from - at : 0, to - at);
        return;
    }
    Marker local = *marker;
    uint64_t short_map = type->references;
    if (stride == sizeof(Object *) && local.kind == MARKER_YOUNG)
        visit_young(&local, (Object *const *)(start + at), (Object *const *)(start + to));
    else if (stride == sizeof(Object *))
        for (; at < to; at += stride) visit(&local, *(Object *const *)(start + at));
    else
        for (; at < to; at += stride) scan_short_map(&local, (Object *const *)(start + at), short_map);
    marker->top = local.top;
}

// An object with blocks of its own is scanned a block at a time. That keeps the stack short, and others can take the
// rest.
static __attribute__((noinline)) void scan_long_entry(Marker *marker, const Object *entry) {
    size_t from = 0, to = SIZE_MAX;
    const Object *object = entry;
    if ((uintptr_t)entry & 1) {
        from = (size_t)block_at(heap_offset(entry))->span * BLOCK_SIZE;
        object = (const Object *)((uintptr_t)entry - 1 - from);
    }
    size_t size = object_size(object);
    if (size > LARGEST_ROW_CELL && size > from + BLOCK_SIZE && marker->top != marker->end) {
        to = from + BLOCK_SIZE;
        *marker->top++ = (Object *)((uintptr_t)object + to + 1);
    }
    marker_scan_part(marker, object, from, to);
}

INLINE void scan(Marker *local, Marker *marker, const Object *entry) {
    if (!((uintptr_t)entry & 1)) {
        const TypeDescriptor *type = entry->type;
        if (!(type->flags & TYPE_HAS_REFERENCES)) return;
        if (!(type->flags & TYPE_HAS_LONG_MAP) && !is_array_type(type)) {
            scan_short_map(local, (Object *const *)entry, type->references);
            return;
        }
    }
    marker->top = local->top;
    scan_long_entry(marker, entry);
    local->top = marker->top;
}

bool marker_drain(Marker *marker, size_t most_entries) {
    Marker local = *marker;
    const Object *waiting[PREFETCH_DISTANCE];
    size_t entered = 0, left = 0;
    for (;;) {
        while (local.top != local.bottom && entered - left < PREFETCH_DISTANCE && entered < most_entries) {
            const Object *entry = *--local.top;
            __builtin_prefetch(entry);
            waiting[entered++ % PREFETCH_DISTANCE] = entry;
        }
        if (entered == left) break;
        scan(&local, marker, waiting[left++ % PREFETCH_DISTANCE]);
    }
    marker->top = local.top;
    marker->work += entered * WORK_PER_OBJECT;
    return local.top != local.bottom;
}

void marker_scan_card(Marker *marker, size_t card_index) {
    Marker local = *marker;
    for (uint64_t bits = local.marks[card_index]; bits; bits &= bits - 1)
        scan(&local, marker, bitmap_first_object(card_index, bits));
    marker->top = local.top;
}
