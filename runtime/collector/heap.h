// The heap: one range of addresses, cut into blocks, with tables beside it. docs/runtime.md explains the collector.
#pragma once

#include "runtime/object.h"
#include "runtime/thread.h"

enum {
    SMALL_PAGE = 4096,
    // The heap is aligned to this and grows by multiples of it.
    LARGE_PAGE = 2 << 20,
    CARD_SIZE = 1 << CARD_SHIFT,
    CARD_COUNT = 1 << (32 - CARD_SHIFT),
    CARDS_PER_BLOCK = BLOCK_SIZE / CARD_SIZE,
    // The mark stack has an entry for each so many bytes of the heap.
    BYTES_PER_MARK_STACK_ENTRY = 128,
    SEARCH_HINT_COUNT = 8,
    // A row is so many blocks that three to fifteen large objects share. Each cell of it starts a card.
    BLOCKS_PER_ROW = 8,
    ROW_SIZE = BLOCKS_PER_ROW * BLOCK_SIZE,
    LARGEST_ROW_CELL = ROW_SIZE / 3 / CARD_SIZE * CARD_SIZE,
    ROW_CLASS_COUNT = ROW_SIZE / LARGEST_CELL,
};

// A bitmap has a bit for each 8 bytes, which is set only where an object starts.
_Static_assert(CARD_SIZE == 64 * 8, "a word of a bitmap covers one card");

_Static_assert(CLASS_COUNT <= 64, "a set of classes is one word");

typedef enum BlockKind {
    BLOCK_FREE,
    BLOCK_CELLS,      // Objects of one size class.
    BLOCK_LARGE,      // The start of one object, or of a row.
    BLOCK_LARGE_TAIL, // More of it.
} BlockKind;

typedef struct Block {
    struct Block *next; // In one of the heap's lists.
    uint32_t span;      // How many blocks a large object or a row has. In its tail, how far back its first block is.
    uint16_t cell_size; // Zero for a large object with blocks of its own.
    uint16_t cells_end;
    // Below this offset, an unmarked cell is zero or holds a young object, unless a stray overlaps it. From it on, an
    // unmarked cell is garbage. In a row it counts the cells that have been looked at, and a free cell has no type.
    uint16_t swept;
    uint16_t old_bytes; // In marked cells, as of the last collection. For large objects, how many are old.
    uint8_t kind;
    uint8_t size_class; // Of a row, the number of its cells.
    bool is_dirty;      // It has been written since the platform zeroed it.
    bool has_finalizable;
    bool has_strays; // See strays.h.
    bool has_small_pages;
    uint8_t needs_rescan; // The kinds of marker that have marked an object here, and had no room to queue it.
} Block;

typedef struct Heap {
    uint8_t *base;
    size_t used_size; // No block past this has ever been taken.
    size_t committed_size;
    size_t reserved_size;
    size_t limit; // On the blocks that are taken. Zero until the heap first grows.

    Block *blocks;
    uint64_t *taken;       // A bit for each block.
    uint64_t *young;       // Likewise. In a young collection, it is set for each block where a young object may start.
    uint64_t *marks;       // Objects that have survived a collection, which makes them old.
    uint64_t *spare_marks; // Those that slices set, or those from before a full collection. Otherwise clear.
    uint64_t *finalizable; // Objects whose finalizer is yet to run.
    Object **mark_stack;
    uint8_t *cards;

    size_t taken_count;
    size_t dirty_free_count;
    size_t search_hints[SEARCH_HINT_COUNT]; // No N + 1 free blocks in a row start below hint N.
    Block *young_blocks;                    // Those that were allocated from since the last collection.
    Block *sparse_blocks[CLASS_COUNT];      // Those with old objects, and enough room to allocate from again.
    Block *unlent_blocks[CLASS_COUNT];      // More of those, which had too little room for another class.
    Block *open_rows[ROW_CLASS_COUNT];      // Where each class looks for its next cell.
    Block *sparse_rows[ROW_CLASS_COUNT];
    uint64_t wanted_classes[2];       // Those that have taken a block since the last collection, and before it.
    uint16_t cell_sizes[CLASS_COUNT]; // Of the classes that have been used.
    Thread *threads;
} Heap;

extern Heap heap __attribute__((visibility("hidden")));

bool heap_initialize(void);
size_t heap_limit(void);
// The lowest free blocks in a row, or null if memory is exhausted. The caller sets their kind.
Block *heap_take_blocks(size_t count);
void heap_free_blocks(Block *first, size_t count);
// Gives the memory of free blocks back to the platform, but for the lowest `kept_bytes`.
void heap_trim(size_t kept_bytes);

static inline size_t heap_offset(const void *address) { return (uintptr_t)address - (uintptr_t)heap.base; }
static inline bool heap_contains(const void *address) { return heap_offset(address) < heap.used_size; }
static inline Block *heap_blocks_end(void) { return heap.blocks + (heap.used_size >> BLOCK_SHIFT); }
static inline Block *block_at(size_t offset) { return &heap.blocks[offset >> BLOCK_SHIFT]; }
static inline size_t block_offset(const Block *block) { return (size_t)(block - heap.blocks) << BLOCK_SHIFT; }

static inline void push_block(Block **list, Block *block) {
    block->next = *list;
    *list = block;
}

static inline Block *pop_block(Block **list) {
    Block *block = *list;
    if (block) *list = block->next;
    return block;
}

static inline size_t large_cell_size(const Block *first) {
    return first->cell_size ? first->cell_size : (size_t)first->span * BLOCK_SIZE;
}

// Gives the offset in the heap of each cell of a row, or of the one object.
#define FOR_EACH_LARGE_CELL(offset, first)                                           \
    for (size_t offset = block_offset(first);                                        \
         (offset) + large_cell_size(first) <= block_offset((first) + (first)->span); \
         (offset) += large_cell_size(first))

static inline uint64_t bitmap_bit(size_t offset) { return UINT64_C(1) << (offset / 8 % 64); }
static inline bool bitmap_has(const uint64_t *bitmap, size_t offset) {
    return bitmap[offset / CARD_SIZE] >> (offset / 8 % 64) & 1;
}

// The object of the lowest bit that is set in `bits`, which come from the given word of a bitmap.
static inline Object *bitmap_first_object(size_t word_index, uint64_t bits) {
    return (Object *)(heap.base + word_index * CARD_SIZE + (size_t)__builtin_ctzll(bits) * 8);
}

// Objects of the image never die, so they count as marked. So does null.
static inline bool is_marked(const Object *object) {
    return !heap_contains(object) || bitmap_has(heap.marks, heap_offset(object));
}
