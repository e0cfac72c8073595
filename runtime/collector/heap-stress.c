#include "runtime/collector/heap-stress.h"

#include "runtime/collector/heap.h"
#include "runtime/collector/marking.h"
#include "runtime/collector/strays.h"
#include "runtime/exceptions/traces.h"

#include <string.h>

void verify_heap(void) {
    if (marking_is_complete()) return;
    write_error("Fatal error. The heap is damaged: a live object refers to one that the collector did not find.\n");
    pencil_abort();
}

static void poison_block(const Block *block) {
    if (block->kind == BLOCK_LARGE) {
        FOR_EACH_LARGE_CELL (offset, block)
            if (!bitmap_has(heap.marks, offset)) memset(heap.base + offset, POISON_BYTE, LARGEST_CELL);
        return;
    }
    for (Gap gap = {0, 0}; (gap = next_gap(block, gap.end, block->cell_size)).end;)
        memset(heap.base + block_offset(block) + gap.start, POISON_BYTE, gap.end - gap.start);
}

void poison_garbage(bool is_full) {
    if (!is_full)
        for (const Block *block = heap.young_blocks; block; block = block->next) poison_block(block);
    for (const Block *block = heap.blocks; is_full && block < heap_blocks_end(); block++)
        if (block->kind == BLOCK_CELLS || block->kind == BLOCK_LARGE) poison_block(block);
}
