// A typed, growable array in an arena. A zeroed vector is empty. Growing moves the items, so keep indexes to them.
#pragma once

#include "base/arena.h"

#define VECTOR(Item)              \
    struct {                      \
        Item *items;              \
        uint32_t count, capacity; \
    }

// Evaluates `vector` more than once. The item must not itself push to the same vector.
#define PUSH(arena, vector, ...)                                                                                    \
    do {                                                                                                            \
        if ((vector)->count >= (vector)->capacity)                                                                  \
            (vector)->items =                                                                                       \
                vector_grow(arena, (vector)->items, (vector)->count, &(vector)->capacity, sizeof *(vector)->items); \
        (vector)->items[(vector)->count] = (__VA_ARGS__);                                                           \
        (vector)->count++;                                                                                          \
    } while (0)

#define POP(vector) ((vector)->items[--(vector)->count])
#define LAST(vector) ((vector)->items[(vector)->count - 1])

// Declares `item` as a copy of each item in turn, those pushed meanwhile included. `break` and `continue` work.
#define FOR_EACH(item, vector)                                                                                  \
    for (uint32_t item##_index = 0, item##_on = 1; item##_on && item##_index < (vector)->count; item##_index++) \
        for (__typeof__(*(vector)->items) item = (item##_on = 0, (vector)->items[item##_index]); !item##_on;    \
             item##_on = 1)

typedef VECTOR(uint32_t) IndexList;
typedef VECTOR(const char *) StringList;

void *vector_grow(Arena *arena, const void *items, uint32_t count, uint32_t *capacity, size_t item_size);
