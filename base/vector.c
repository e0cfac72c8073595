#include "base/vector.h"

#include <string.h>

void *vector_grow(Arena *arena, const void *items, uint32_t count, uint32_t *capacity, size_t item_size) {
    *capacity = count < 2 ? 4 : count * 2;
    void *grown = arena_allocate(arena, *capacity * item_size);
    return count ? memcpy(grown, items, count * item_size) : grown;
}
