// Open addressing, at most half full. A pair is published by its key, and never changes afterwards.
#include "late/pair-table.h"

enum { FIRST_CAPACITY = 256 };

const struct EmptyPairTable empty_pair_table;

static uint32_t capacity_of(const PairTable *table) { return table->mask / sizeof(Pair) + 1; }

static void insert(PairTable *table, Pair added) {
    uint32_t offset = pair_hash(added.key);
    while (table->pairs[(offset & table->mask) / sizeof(Pair)].key) offset += sizeof(Pair);
    Pair *pair = &table->pairs[(offset & table->mask) / sizeof(Pair)];
    pair->value = added.value;
    __atomic_store_n(&pair->key, added.key, __ATOMIC_RELEASE);
    table->count++;
}

static PairTable *grow(Arena *arena, const PairTable *old) {
    uint32_t capacity = old->count ? capacity_of(old) * 2 : FIRST_CAPACITY;
    PairTable *table = arena_allocate(arena, sizeof *table + capacity * sizeof(Pair));
    table->mask = (capacity - 1) * sizeof(Pair);
    for (uint32_t i = 0; i < capacity_of(old); i++)
        if (old->pairs[i].key) insert(table, old->pairs[i]);
    return table;
}

void pair_table_add(Arena *arena, PairTable **home, uint64_t key, const void *value) {
    if ((*home)->count >= capacity_of(*home) / 2) __atomic_store_n(home, grow(arena, *home), __ATOMIC_RELEASE);
    insert(*home, (Pair){key, value});
}
