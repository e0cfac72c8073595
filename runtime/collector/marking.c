#include "runtime/collector/marking.h"

#include "runtime/collector/heap.h"
#include "runtime/collector/marking-team.h"
#include "runtime/collector/mortal-objects.h"
#include "runtime/collector/strays.h"
#include "runtime/platform.h"

#include <string.h>

// How many entries are scanned before the helpers are woken, or the clock is read.
enum { ENTRIES_ALONE = 256 };

static Marker marker;
static Marker sliced_marker; // Between slices. It has no marks when there are none to come.
static const uint64_t *old_objects;
static bool team_is_ready;

// Full marking has the lower half of the stack if it must share. Young marking and the helpers take turns at the rest.
static size_t half_of_stack(void) { return heap.committed_size / BYTES_PER_MARK_STACK_ENTRY / 2; }

static void begin_marker(MarkerKind kind, uint64_t *marks, size_t first_half, size_t half_count) {
    Object **bottom = heap.mark_stack + first_half * half_of_stack();
    marker = (Marker){(uintptr_t)heap.base,
                      heap.used_size,
                      .bottom = bottom,
                      .top = bottom,
                      .end = bottom + half_count * half_of_stack(),
                      .kind = (uint8_t)kind};
    marker.marks = marks;
}

static void resume_sliced_marker(void) {
    begin_marker(MARKER_FULL, heap.spare_marks, 0, 1);
    if (sliced_marker.marks) marker.top = sliced_marker.top;
    mortal_objects_trace(true);
}

static bool drain(uint64_t deadline) {
    if (marker.kind == MARKER_YOUNG) return !marker_drain(&marker, SIZE_MAX);
    while (marker_drain(&marker, ENTRIES_ALONE)) {
        if (platform_nanoseconds() >= deadline) return false;
        if (team_is_ready) marking_team_drain(&marker, marker.end, half_of_stack(), deadline);
    }
    return true;
}

static bool rescan_blocks(uint64_t deadline) {
    overflowed_markers &= (uint8_t)~marker.kind;
    for (Block *block = heap.blocks; block < heap_blocks_end(); block++) {
        if (!(block->needs_rescan & marker.kind)) continue;
        block->needs_rescan &= (uint8_t)~marker.kind;
        for (size_t i = 0; i < CARDS_PER_BLOCK; i++) marker_scan_card(&marker, block_offset(block) / CARD_SIZE + i);
        if (drain(deadline) && platform_nanoseconds() < deadline) continue;
        overflowed_markers |= marker.kind;
        return false;
    }
    return true;
}

static bool mark_until(uint64_t deadline) {
    while (drain(deadline)) {
        const Object *mortal = next_mortal_to_scan();
        if (!mortal && !(overflowed_markers & marker.kind)) return true;
        if (!mortal && !rescan_blocks(deadline)) return false;
        for (; mortal; mortal = next_mortal_to_scan())
            if (mortal->type->flags & TYPE_HAS_REFERENCES) marker_scan_part(&marker, mortal, 0, SIZE_MAX);
    }
    return false;
}

void mark_reachable(void) { mark_until(UINT64_MAX); }

bool is_reached(const Object *object) {
    return is_traced_mortal((uintptr_t)object) ? is_mortal_marked((uintptr_t)object) : is_marked(object);
}

void mark_object(Object *object) { marker_visit(&marker, object); }

// Where the cell or large object starts that holds an offset. The block is not free.
static size_t start_of(const Block *block, size_t offset) {
    if (block->kind == BLOCK_CELLS) return offset - (uint32_t)(offset % BLOCK_SIZE) % block->cell_size;
    if (block->kind == BLOCK_LARGE_TAIL) block -= block->span;
    return block->cell_size ? offset - (uint32_t)(offset - block_offset(block)) % block->cell_size
                            : block_offset(block);
}

bool is_overlapped_by_old(size_t offset, size_t size) { return marked_object_within(old_objects, offset, size); }

// Garbage must never be found, since what it refers to may have been reused.
static Object *object_holding(size_t offset) {
    if (offset >= heap.used_size) return NULL;
    const Block *block = block_at(offset);
    if (block->kind == BLOCK_FREE) return NULL;
    size_t start = start_of(block, offset);
    Object *object = (Object *)(heap.base + start);
    if (block->has_strays && is_overlapped_by_old(start, block->cell_size))
        return marked_object_within(old_objects, offset, 1);
    bool may_be_garbage = block->kind == BLOCK_CELLS && start % BLOCK_SIZE >= block->swept;
    if (may_be_garbage && !bitmap_has(old_objects, start)) return NULL;
    return object->type && offset - start < object_size(object) ? object : NULL;
}

static __attribute__((noinline)) void mark_words(const void *start, const void *end, bool may_be_past_end) {
    const uintptr_t base = marker.base, size = marker.size;
    for (const uintptr_t *word = start; word + 1 <= (const uintptr_t *)end; word++) {
        size_t offset = *word - base;
        for (uintptr_t back = 0; back <= may_be_past_end; back++)
            if (is_traced_mortal(*word - back)) mark_mortal(*word - back);
        if (offset > size) continue;
        Object *object = object_holding(offset);
        mark_object(object);
        marker.work += WORK_PER_OBJECT;
        if (!may_be_past_end || (object && heap_offset(object) != offset)) continue;
        Object *before = object_holding(offset - 1);
        if (before && !is_object_type(before->type)) mark_object(before);
    }
    if (start < end) marker.work += (size_t)((const uint8_t *)end - (const uint8_t *)start) / sizeof(uintptr_t);
}

void mark_references(const void *start, const void *end) { mark_words(start, end, false); }

void mark_pointers(const void *start, const void *end) { mark_words(start, end, true); }

static void scan_card(const Block *block, size_t offset) {
    size_t start = start_of(block, offset);
    if (block->has_strays) {
        const Object *stray = marked_object_within(marker.marks, offset, 1);
        start = stray ? heap_offset(stray) : offset;
    }
    const Object *object = (const Object *)(heap.base + start);
    bool is_partly_here = start != offset || block->kind != BLOCK_CELLS;
    if (is_partly_here && bitmap_has(marker.marks, start) && object->type->flags & TYPE_HAS_REFERENCES)
        marker_scan_part(&marker, object, offset - start, offset - start + CARD_SIZE);
    if (block->kind == BLOCK_CELLS) marker_scan_card(&marker, offset / CARD_SIZE);
    marker.work += WORK_PER_CARD;
}

static uint64_t *cards_of(size_t offset) {
    return (uint64_t *)(heap.cards + ((uint32_t)((uintptr_t)heap.base + offset) >> CARD_SHIFT));
}

// Reads a card only if `scans`, and writes none that is clean: most of the table is never given memory.
static __attribute__((noinline)) void visit_cards(bool scans, bool cleans) {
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
    marker.work += heap.used_size / BLOCK_SIZE * 2;
}

static void swap_marks(void) {
    uint64_t *previous = heap.marks;
    heap.marks = heap.spare_marks;
    heap.spare_marks = previous;
}

// It writes only where there can be marks, so the bitmap takes no memory for the inside of a huge array.
static void clear_spare_marks(void) {
    for (const Block *block = heap.blocks; block < heap_blocks_end(); block++) {
        if (block->kind == BLOCK_CELLS) memset(heap.spare_marks + block_offset(block) / CARD_SIZE, 0, BLOCK_SIZE / 64);
        if (block->kind == BLOCK_LARGE)
            FOR_EACH_LARGE_CELL (offset, block) heap.spare_marks[offset / CARD_SIZE] = 0;
    }
}

static void note_young_blocks(void) {
    memset(heap.young, 0, (heap.used_size / BLOCK_SIZE + 7) / 8);
    for (const Block *block = heap.young_blocks; block; block = block->next) {
        size_t first = (size_t)(block - heap.blocks), count = block->kind == BLOCK_LARGE ? BLOCKS_PER_ROW : 1;
        for (size_t i = first; i < first + count && i < heap.used_size / BLOCK_SIZE; i++)
            heap.young[i / 64] |= UINT64_C(1) << (i % 64);
    }
}

bool marking_is_sliced(void) { return sliced_marker.marks != NULL; }

void marking_begin(bool is_full, bool has_team) {
    team_is_ready = has_team;
    old_objects = heap.marks;
    if (is_full) {
        if (marking_is_sliced()) marking_end_full();
        swap_marks();
        mortal_objects_forget();
        begin_marker(MARKER_FULL, heap.marks, 0, has_team ? 1 : 2);
    } else if (marking_is_sliced()) {
        resume_sliced_marker();
        visit_cards(true, false);
        sliced_marker = marker;
        begin_marker(MARKER_YOUNG, heap.marks, 1, 1);
    } else {
        begin_marker(MARKER_YOUNG, heap.marks, 0, 2);
    }
    if (!is_full) note_young_blocks();
    mortal_objects_trace(is_full);
    bool shares_cards = heap.used_size > (size_t)CARD_COUNT * CARD_SIZE;
    visit_cards(!is_full, !shares_cards);
    if (shares_cards) visit_cards(false, true);
}

void marking_begin_slice(void) {
    if (!marking_is_sliced()) mortal_objects_forget();
    resume_sliced_marker();
    requeue_marked_mortals();
}

bool marking_end_slice(uint64_t deadline) {
    bool is_complete = mark_until(deadline);
    sliced_marker = marker;
    return is_complete;
}

void marking_adopt_slices(void) { swap_marks(); }

void marking_end_full(void) {
    sliced_marker.marks = NULL;
    clear_spare_marks();
}

// The checker's stack has no room, so any object that it marks overflows it.
bool marking_is_complete(void) {
    uint8_t overflowed_before = overflowed_markers;
    overflowed_markers = 0;
    Marker checker = marker;
    checker.end = checker.top;
    checker.kind = MARKER_FULL; // It takes no short cuts.
    for (size_t card_index = 0; card_index < heap.used_size / CARD_SIZE; card_index++)
        if (heap.marks[card_index]) marker_scan_card(&checker, card_index);
    bool is_complete = !overflowed_markers;
    overflowed_markers = overflowed_before;
    return is_complete;
}

size_t marking_work(void) { return marker.work; }

void marking_add_work(size_t amount) { marker.work += amount; }
