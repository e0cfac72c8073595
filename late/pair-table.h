// Remembers answers by a pair of 32-bit numbers. Any thread may search without a lock, while one adds.
#pragma once

#include "base/arena.h"

typedef struct Pair {
    uint64_t key; // Zero in a free one.
    const void *value;
} Pair;

typedef struct PairTable {
    uint32_t mask; // The offset in bytes of the last pair.
    uint32_t count;
    uint64_t unused; // Keeps a pair within a line of the cache.
    Pair pairs[];
} PairTable;

// What a table starts as.
extern const struct EmptyPairTable { uint64_t words[4]; } empty_pair_table;
#define EMPTY_PAIR_TABLE ((PairTable *)&empty_pair_table)

// All descriptors lie within 4 GB, so the low half of an address tells them apart.
static inline uint64_t pair_key(const void *descriptor, uint32_t other) {
    return (uint64_t)(uint32_t)(uintptr_t)descriptor << 32 | other;
}

static inline uint32_t pair_hash(uint64_t key) {
    return ((uint32_t)key * 0x61c88647U + (uint32_t)(key >> 32)) * 0x2c1b3c6dU >> 4;
}

// Null if the key is absent.
static inline const void *pair_table_find(PairTable *const *home, uint64_t key) {
    const PairTable *table = __atomic_load_n(home, __ATOMIC_ACQUIRE);
    for (uint32_t offset = pair_hash(key);; offset += sizeof(Pair)) {
        const Pair *pair = &table->pairs[(offset & table->mask) / sizeof(Pair)];
        uint64_t found = __atomic_load_n(&pair->key, __ATOMIC_ACQUIRE);
        if (found == key) return pair->value;
        if (!found) return NULL;
    }
}

// The key is absent, and not zero. A table that is outgrown stays in the arena, as a thread may still be searching it.
void pair_table_add(Arena *arena, PairTable **home, uint64_t key, const void *value);
