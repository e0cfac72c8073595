#include "runtime/collector/large-objects.h"

#include "runtime/platform.h"

#include <string.h>

enum { SAMPLED_PAGES = 8, LEAST_DOUBTED_SIZE = 64 << 10, FIRST_TRUST = 16 << 20 };

// Large pages are quicker, but an array that is used here and there would get memory for all of its length. So a
// program has them for a certain number of bytes of long arrays, and earns more by each that it fills.
static struct {
    size_t spent, earned;
    const uint8_t *latest;
    size_t latest_size;
} trust;

static bool is_filled(const uint8_t *start, size_t size) {
    uint32_t used_count = 0;
    for (size_t i = 0; i < SAMPLED_PAGES; i++) {
        const uint64_t *word = (const uint64_t *)(start + size / SAMPLED_PAGES * i) + 2;
        const uint64_t *end = word + SMALL_PAGE / sizeof *word;
        while (word < end && !*word) word++;
        used_count += word < end;
    }
    return used_count >= SAMPLED_PAGES / 2;
}

static void choose_page_size(Block *first, size_t size) {
    if (trust.latest && is_filled(trust.latest, trust.latest_size)) trust.earned += 2 * trust.latest_size;
    trust.latest = heap.base + block_offset(first);
    trust.latest_size = size;
    if (trust.spent + size <= FIRST_TRUST + trust.earned) {
        trust.spent += size;
        return;
    }
    // A large page at either end would hold a part of the array too. Only a huge array is worth undoing that for.
    size_t start = block_offset(first) / LARGE_PAGE * LARGE_PAGE;
    size_t end = (block_offset(first) + size + LARGE_PAGE - 1) / LARGE_PAGE * LARGE_PAGE;
    platform_prefer_large_pages(heap.base + start, end - start, false);
    first->has_small_pages = size >= 2 * (size_t)LARGE_PAGE;
}

static Block *take_large_blocks(size_t count) {
    Block *first = heap_take_blocks(count);
    if (!first) return NULL;
    for (uint32_t i = 0; i < count; i++) {
        first[i].kind = i ? BLOCK_LARGE_TAIL : BLOCK_LARGE;
        first[i].span = i ? i : (uint32_t)count;
    }
    return first;
}

static Block *take_row(uint32_t cell_count) {
    Block *row = pop_block(&heap.sparse_rows[cell_count]);
    if (row) return row;
    row = take_large_blocks(BLOCKS_PER_ROW);
    if (!row) return NULL;
    row->size_class = (uint8_t)cell_count;
    row->cell_size = (uint16_t)(ROW_SIZE / cell_count / CARD_SIZE * CARD_SIZE);
    // What is left after the last cell counts as a free one too.
    for (size_t offset = 0; offset < ROW_SIZE; offset += row->cell_size)
        if (row[offset / BLOCK_SIZE].is_dirty) ((Object *)(heap.base + block_offset(row) + offset))->type = NULL;
    return row;
}

static uint8_t *take_row_cell(uint32_t cell_count) {
    for (Block *row = heap.open_rows[cell_count];; row = heap.open_rows[cell_count]) {
        while (row && row->swept < cell_count) {
            size_t offset = block_offset(row) + (size_t)row->swept++ * row->cell_size;
            if (!bitmap_has(heap.marks, offset)) return heap.base + offset;
        }
        row = heap.open_rows[cell_count] = take_row(cell_count);
        if (!row) return NULL;
        push_block(&heap.young_blocks, row);
    }
}

uint8_t *take_large_room(size_t size, bool may_share) {
    size_t count = (size + BLOCK_SIZE - 1) / BLOCK_SIZE;
    uint32_t cell_count = (uint32_t)(ROW_SIZE / CARD_SIZE / ((size + CARD_SIZE - 1) / CARD_SIZE));
    uint8_t *cell = may_share && cell_count * count > BLOCKS_PER_ROW ? take_row_cell(cell_count) : NULL;
    if (cell) return cell;
    Block *first = take_large_blocks(count);
    if (!first) return NULL;
    push_block(&heap.young_blocks, first);
    if (size >= LEAST_DOUBTED_SIZE && !first[count - 1].is_dirty) choose_page_size(first, count * BLOCK_SIZE);
    return heap.base + block_offset(first);
}

// Leaves alone the blocks that the platform has zeroed, which need no memory until they are used.
void zero_large_room(uint8_t *start, size_t size) {
    if (size <= LARGEST_ROW_CELL) {
        memset(start, 0, size);
        return;
    }
    const Block *first = block_at(heap_offset(start));
    for (size_t from = 0; from < size; from += BLOCK_SIZE) {
        size_t to = from;
        while (to < size && first[to / BLOCK_SIZE].is_dirty) to += BLOCK_SIZE;
        if (to > from) memset(start + from, 0, (to < size ? to : size) - from);
        from = to;
    }
}
