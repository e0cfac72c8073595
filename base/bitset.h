// A set of small integers with a fixed upper bound, in an arena. Sets that meet in one call have the same bound.
#pragma once

#include "base/arena.h"

typedef struct Bitset {
    uint64_t *words;
    uint32_t word_count;
} Bitset;

#define NO_BIT UINT32_MAX

static inline Bitset bitset_new(Arena *arena, uint32_t bit_count) {
    uint32_t word_count = (bit_count + 63) / 64;
    return (Bitset){NEW_ARRAY(arena, uint64_t, word_count), word_count};
}

static inline bool bitset_has(Bitset set, uint32_t bit) { return set.words[bit / 64] >> (bit % 64) & 1; }
static inline void bitset_add(Bitset set, uint32_t bit) { set.words[bit / 64] |= (uint64_t)1 << (bit % 64); }
static inline void bitset_remove(Bitset set, uint32_t bit) { set.words[bit / 64] &= ~((uint64_t)1 << (bit % 64)); }

// Returns whether `set` grew.
static inline bool bitset_add_all(Bitset set, Bitset other) {
    uint64_t added = 0;
    for (uint32_t i = 0; i < set.word_count; i++) {
        added |= other.words[i] & ~set.words[i];
        set.words[i] |= other.words[i];
    }
    return added != 0;
}

// The least member that is at least `from`, or NO_BIT.
static inline uint32_t bitset_next(Bitset set, uint32_t from) {
    for (uint32_t i = from / 64; i < set.word_count; i++) {
        uint64_t word = i == from / 64 ? set.words[i] & (~(uint64_t)0 << (from % 64)) : set.words[i];
        if (word) return i * 64 + (uint32_t)__builtin_ctzll(word);
    }
    return NO_BIT;
}

#define FOR_EACH_BIT(bit, set) for (uint32_t bit = bitset_next(set, 0); bit != NO_BIT; bit = bitset_next(set, bit + 1))
