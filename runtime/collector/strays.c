#include "runtime/collector/strays.h"

#include "runtime/threading.h"

enum { MOST_TRIES = 4, LEAST_BORROWED_ROOM = BLOCK_SIZE / 4 };

static const Object *object_in(const Block *block, uint32_t offset) {
    return (const Object *)(heap.base + block_offset(block) + offset);
}

static uint32_t extent_of(const Object *object) { return ((uint32_t)object_size(object) + 7) & ~7U; }

Object *marked_object_within(const uint64_t *marks, size_t offset, size_t size) {
    size_t block_start = offset - offset % BLOCK_SIZE;
    size_t last = offset + size <= block_start + BLOCK_SIZE ? offset + size - 1 : block_start + BLOCK_SIZE - 1;
    size_t word = last / CARD_SIZE;
    uint64_t bits = marks[word] & (bitmap_bit(last) * 2 - 1);
    while (!bits && word > block_start / CARD_SIZE) bits = marks[--word];
    if (!bits) return NULL;
    Object *object = bitmap_first_object(word, UINT64_C(1) << (63 - __builtin_clzll(bits)));
    return heap_offset(object) + object_size(object) > offset ? object : NULL;
}

// The offset of the block's first old object from `offset` on, or the block's size.
static uint32_t next_old_object(const Block *block, uint32_t offset) {
    const uint64_t *marks = heap.marks + block_offset(block) / CARD_SIZE;
    for (; offset < BLOCK_SIZE; offset = (offset | (CARD_SIZE - 1)) + 1) {
        uint64_t bits = marks[offset / CARD_SIZE] >> (offset / 8 % 64);
        if (bits) return offset + (uint32_t)__builtin_ctzll(bits) * 8;
    }
    return BLOCK_SIZE;
}

#define FOR_EACH_OLD_OBJECT(offset, block)                                   \
    for (uint32_t offset = next_old_object(block, 0); (offset) < BLOCK_SIZE; \
         (offset) = next_old_object(block, (offset) + 8))

Gap next_gap(const Block *block, uint32_t from, uint32_t cell_size) {
    for (;;) {
        uint32_t next = next_old_object(block, from);
        if (next - from >= cell_size) {
            Gap gap = {(from + cell_size - 1) / cell_size * cell_size, next - next % cell_size};
            if (gap.start < gap.end) return gap;
        }
        if (next == BLOCK_SIZE) return (Gap){0, 0};
        from = next + extent_of(object_in(block, next));
    }
}

static uint32_t room_for(const Block *block, uint32_t cell_size) {
    uint32_t room = 0;
    for (Gap gap = {0, 0}; (gap = next_gap(block, gap.end, cell_size)).end;) room += gap.end - gap.start;
    return room;
}

uint32_t measure_strays(Block *block, uint32_t *room) {
    uint32_t bytes = 0;
    block->has_strays = false;
    FOR_EACH_OLD_OBJECT (offset, block) {
        uint32_t extent = extent_of(object_in(block, offset));
        bytes += extent;
        if (extent > block->cell_size || offset >= block->cells_end || offset % block->cell_size)
            block->has_strays = true;
    }
    *room = room_for(block, block->cell_size);
    return bytes;
}

// A collection may have stopped a thread before it wrote an object's type or length. Only its cell says how large that
// object will be.
static bool may_hold_unfinished_object(const Block *block) {
    FOR_EACH_OLD_OBJECT (offset, block) {
        const Object *object = object_in(block, offset);
        const TypeDescriptor *type = __atomic_load_n(&object->type, __ATOMIC_ACQUIRE);
        bool looks_unfinished = is_object_type(type) || (has_length(type) && !object->length);
        if (looks_unfinished && offset % block->cell_size == 0 && type->base_size < block->cell_size) return true;
    }
    return false;
}

static bool can_lend(const Block *block, uint32_t cell_size, uint32_t least_room) {
    return !block->has_finalizable && !(threading && may_hold_unfinished_object(block)) &&
           room_for(block, cell_size) >= least_room;
}

Block *borrow_block(uint32_t size_class, bool is_last_resort) {
    if (size_class >= FIRST_FINALIZABLE_CLASS) return NULL;
    uint32_t cell_size = size_of_class(size_class), tries = 0;
    uint64_t wanted_classes = is_last_resort ? 0 : heap.wanted_classes[0] | heap.wanted_classes[1];
    // Larger cells leave wider gaps.
    for (uint32_t lender = FIRST_FINALIZABLE_CLASS; lender-- > 0;) {
        if (wanted_classes >> lender & 1) continue;
        for (Block *block; (block = pop_block(&heap.sparse_blocks[lender]));) {
            if (can_lend(block, cell_size, is_last_resort ? cell_size : LEAST_BORROWED_ROOM)) {
                block->has_strays = true;
                return block;
            }
            push_block(&heap.unlent_blocks[lender], block);
            if (!is_last_resort && ++tries == MOST_TRIES) return NULL;
        }
    }
    return NULL;
}
