// Hash maps in an arena. A zeroed map is empty. A null value means that the key is absent.
// They cannot be walked, so that no output depends on hashes or addresses.
#pragma once

#include "base/arena.h"

typedef struct MapEntry MapEntry;
typedef struct BytesMapEntry BytesMapEntry;

// Keys are integers, or pointers cast to uintptr_t.
typedef struct Map {
    MapEntry *entries;
    uint32_t count, capacity;
} Map;

// Keys are runs of bytes, which the map copies.
typedef struct BytesMap {
    BytesMapEntry *entries;
    uint32_t count, capacity;
} BytesMap;

void *map_get(const Map *map, uint64_t key);
void map_put(Arena *arena, Map *map, uint64_t key, void *value);

void *bytes_map_get(const BytesMap *map, const void *key, size_t key_size);
void bytes_map_put(Arena *arena, BytesMap *map, const void *key, size_t key_size, void *value);
void *string_map_get(const BytesMap *map, const char *key);
void string_map_put(Arena *arena, BytesMap *map, const char *key, void *value);

uint64_t hash_bytes(const void *bytes, size_t size_in_bytes);

static inline uint64_t hash_combine(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 32);
}
