#include "base/map.h"

#include <string.h>

struct MapEntry {
    uint64_t key;
    void *value;
    bool is_used;
};

struct BytesMapEntry {
    const void *key; // Null in an unused entry.
    uint32_t key_size;
    uint32_t hash;
    void *value;
};

static MapEntry *find_entry(const Map *map, uint64_t key) {
    uint32_t mask = map->capacity - 1;
    for (uint32_t at = (uint32_t)hash_combine(0, key) & mask;; at = (at + 1) & mask)
        if (!map->entries[at].is_used || map->entries[at].key == key) return &map->entries[at];
}

void *map_get(const Map *map, uint64_t key) { return map->count ? find_entry(map, key)->value : NULL; }

void map_put(Arena *arena, Map *map, uint64_t key, void *value) {
    if (map->count * 2 >= map->capacity) {
        Map old = *map;
        map->capacity = old.capacity ? old.capacity * 2 : 8;
        map->entries = NEW_ARRAY(arena, MapEntry, map->capacity);
        for (uint32_t i = 0; i < old.capacity; i++)
            if (old.entries[i].is_used) *find_entry(map, old.entries[i].key) = old.entries[i];
    }
    MapEntry *entry = find_entry(map, key);
    map->count += !entry->is_used;
    *entry = (MapEntry){key, value, true};
}

uint64_t hash_bytes(const void *bytes, size_t size_in_bytes) {
    const uint8_t *next = bytes;
    uint64_t hash = size_in_bytes;
    uint64_t word = 0;
    for (; size_in_bytes >= sizeof word; size_in_bytes -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = hash_combine(hash, word);
    }
    for (word = 0; size_in_bytes; size_in_bytes--) word = word << 8 | *next++;
    return hash_combine(hash, word);
}

static BytesMapEntry *find_bytes_entry(const BytesMap *map, const void *key, size_t key_size, uint32_t hash) {
    uint32_t mask = map->capacity - 1;
    for (uint32_t at = hash & mask;; at = (at + 1) & mask) {
        BytesMapEntry *entry = &map->entries[at];
        if (!entry->key) return entry;
        if (entry->hash == hash && entry->key_size == key_size && (!key_size || memcmp(entry->key, key, key_size) == 0))
            return entry;
    }
}

void *bytes_map_get(const BytesMap *map, const void *key, size_t key_size) {
    return map->count ? find_bytes_entry(map, key, key_size, (uint32_t)hash_bytes(key, key_size))->value : NULL;
}

void bytes_map_put(Arena *arena, BytesMap *map, const void *key, size_t key_size, void *value) {
    if (map->count * 2 >= map->capacity) {
        BytesMap old = *map;
        map->capacity = old.capacity ? old.capacity * 2 : 8;
        map->entries = NEW_ARRAY(arena, BytesMapEntry, map->capacity);
        for (BytesMapEntry *entry = old.entries; entry != old.entries + old.capacity; entry++)
            if (entry->key) *find_bytes_entry(map, entry->key, entry->key_size, entry->hash) = *entry;
    }
    uint32_t hash = (uint32_t)hash_bytes(key, key_size);
    BytesMapEntry *entry = find_bytes_entry(map, key, key_size, hash);
    if (!entry->key) {
        *entry = (BytesMapEntry){arena_copy(arena, key, key_size), (uint32_t)key_size, hash, NULL};
        map->count++;
    }
    entry->value = value;
}

void *string_map_get(const BytesMap *map, const char *key) { return bytes_map_get(map, key, strlen(key)); }

void string_map_put(Arena *arena, BytesMap *map, const char *key, void *value) {
    bytes_map_put(arena, map, key, strlen(key), value);
}
