#include "runtime/collector/sorting.h"

#include "runtime/collector/collector.h"
#include "runtime/collector/strays.h"

#include <string.h>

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

static void sort_large(Block *first, bool is_full) {
    uint32_t count = 0;
    FOR_EACH_LARGE_CELL (offset, first) {
        bool is_old = bitmap_has(heap.marks, offset);
        count += is_old;
        if (!is_old && first->cell_size) ((Object *)(heap.base + offset))->type = NULL;
    }
    if (!count) {
        heap_free_blocks(first, first->span);
        return;
    }
    size_t size = first->cell_size ? first->cell_size : object_size((const Object *)(heap.base + block_offset(first)));
    collector.old_bytes += (count - (is_full ? 0 : first->old_bytes)) * size;
    first->old_bytes = (uint16_t)count;
    first->swept = 0;
    if (first->cell_size && count < first->size_class) push_block(&heap.sparse_rows[first->size_class], first);
}

static void sort_cells(Block *block, bool is_full) {
    uint32_t old_bytes = 0, room = 0;
    if (block->has_strays) old_bytes = measure_strays(block, &room);
    if (!block->has_strays) {
        old_bytes = count_marks(block) * block->cell_size;
        room = block->cells_end - old_bytes;
    }
    collector.old_bytes += (size_t)old_bytes - (is_full ? 0 : block->old_bytes);
    block->old_bytes = (uint16_t)old_bytes;
    block->swept = 0;
    block->is_dirty = true;
    // Short runs are slow to allocate from, so only a full collection thinks them worth it.
    uint32_t least_room = is_full ? BLOCK_SIZE / 4 : BLOCK_SIZE / 2;
    if (!old_bytes)
        heap_free_blocks(block, 1);
    else if (room >= least_room)
        push_block(&heap.sparse_blocks[block->size_class], block);
}

static void sort_block(Block *block, bool is_full) {
    if (block->kind == BLOCK_CELLS) sort_cells(block, is_full);
    if (block->kind == BLOCK_LARGE) sort_large(block, is_full);
}

void sort_blocks(bool is_full) {
    if (is_full) {
        collector.old_bytes = 0;
        memset(heap.sparse_blocks, 0, sizeof heap.sparse_blocks);
        memset(heap.unlent_blocks, 0, sizeof heap.unlent_blocks);
        memset(heap.sparse_rows, 0, sizeof heap.sparse_rows);
        for (Block *block = heap_blocks_end(); block-- > heap.blocks;) sort_block(block, true);
        heap.young_blocks = NULL;
    }
    for (Block *block; (block = pop_block(&heap.young_blocks));) sort_block(block, false);
    memset(heap.open_rows, 0, sizeof heap.open_rows);
    heap.wanted_classes[1] = heap.wanted_classes[0];
    heap.wanted_classes[0] = 0;
}
