#include "runtime/collector/heap-stress.h"

#include "runtime/collector/heap.h"
#include "runtime/collector/marking.h"
#include "runtime/exceptions/traces.h"

#include <string.h>

void verify_heap(void) {
    if (marking_is_complete()) return;
    write_error("Fatal error. The heap is damaged: a live object refers to one that the collector did not find.\n");
    pencil_abort();
}

static void poison_block(const Block *block) {
    bool is_large = block->kind == BLOCK_LARGE;
    size_t start = block_offset(block), size = is_large ? BLOCK_SIZE : block->cell_size;
    size_t end = start + (is_large ? BLOCK_SIZE : block->cells_end);
    for (size_t cell = start; cell < end; cell += size)
        if (!bitmap_has(heap.marks, cell)) memset(heap.base + cell, POISON_BYTE, size);
}

void poison_garbage(bool is_full) {
    if (!is_full)
        for (const Block *block = heap.young_blocks; block; block = block->next) poison_block(block);
    for (const Block *block = heap.blocks; is_full && block < heap_blocks_end(); block++)
        if (block->kind == BLOCK_CELLS || block->kind == BLOCK_LARGE) poison_block(block);
}
