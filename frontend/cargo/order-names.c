#include "frontend/cargo/order-names.h"

typedef struct NameHeap {
    const uint8_t *old;
    uint8_t *bytes;
    uint32_t size;
    uint32_t *places; // By old offset: the new one, or zero.
} NameHeap;

// A name may be the end of a longer one, so all between two NULs moves together.
static uint32_t move_name(NameHeap *heap, uint32_t offset) {
    if (heap->places[offset] || !offset) return heap->places[offset];
    uint32_t next = offset;
    while (heap->old[next - 1]) next--;
    do {
        heap->places[next] = heap->size;
        heap->bytes[heap->size++] = heap->old[next];
    } while (heap->old[next++]);
    return heap->places[offset];
}

static void move_column(NameHeap *heap, const Metadata *metadata, Table table, int column) {
    const TableLayout *layout = &metadata->tables[table];
    for (uint32_t row = 0; row < layout->row_count; row++) {
        uint8_t *cell = (uint8_t *)layout->rows + (size_t)row * layout->row_size + layout->offsets[column];
        uint32_t offset;
        memcpy(&offset, cell, sizeof offset);
        if (offset < metadata->strings.size) offset = move_name(heap, offset);
        memcpy(cell, &offset, sizeof offset);
    }
}

void order_names(const Metadata *metadata, Arena *scratch) {
    Cursor names = metadata->strings;
    const uint8_t *offsets = metadata->tables[TABLE_TYPE_DEF].offsets;
    bool is_large = offsets[TYPE_DEF_NAME + 1] - offsets[TYPE_DEF_NAME] == sizeof(uint32_t);
    if (!is_large || !names.size || names.bytes[0]) return;
    NameHeap heap = {arena_copy(scratch, names.bytes, names.size), (uint8_t *)names.bytes, 1,
                     NEW_ARRAY(scratch, uint32_t, names.size)};
    memset(heap.bytes, 0, names.size);
    for (Table table = 0; table < TABLE_COUNT; table++)
        for (int column = 0; column < MOST_COLUMNS; column++)
            if (is_text_column(table, column)) move_column(&heap, metadata, table, column);
}
