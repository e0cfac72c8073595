// This has its own SHA-1 (FIPS 180-4), because the loader must work where there is no library but libc. The hash only
// names a key, and protects nothing.
#include "frontend/read/key-token.h"

enum { BLOCK_SIZE = 64, LENGTH_SIZE = 8, STATE_WORDS = 5, ROUND_COUNT = 80 };

static uint32_t rotate_left(uint32_t word, int bits) { return word << bits | word >> (32 - bits); }

// The message is followed by a one bit, then zeroes, and then its length in bits.
static uint8_t padded_byte(Cursor message, uint64_t padded_size, uint64_t offset) {
    if (offset < message.size) return message.bytes[offset];
    if (offset == message.size) return 0x80;
    uint64_t bytes_after = padded_size - 1 - offset;
    return bytes_after < LENGTH_SIZE ? (uint8_t)((uint64_t)message.size * 8 >> bytes_after * 8) : 0;
}

// The round's function of three words, plus its constant.
static uint32_t mix(int round, uint32_t b, uint32_t c, uint32_t d) {
    switch (round / 20) {
    case 0: return ((b & c) | (~b & d)) + 0x5a827999;
    case 1: return (b ^ c ^ d) + 0x6ed9eba1;
    case 2: return ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc;
    default: return (b ^ c ^ d) + 0xca62c1d6;
    }
}

// The block is the first 16 of the words, and the rest are room to work in.
static void add_block(uint32_t state[STATE_WORDS], uint32_t words[ROUND_COUNT]) {
    for (int i = BLOCK_SIZE / 4; i < ROUND_COUNT; i++)
        words[i] = rotate_left(words[i - 3] ^ words[i - 8] ^ words[i - 14] ^ words[i - 16], 1);
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3], e = state[4];
    for (int round = 0; round < ROUND_COUNT; round++) {
        uint32_t next = rotate_left(a, 5) + mix(round, b, c, d) + e + words[round];
        e = d;
        d = c;
        c = rotate_left(b, 30);
        b = a;
        a = next;
    }
    const uint32_t sums[STATE_WORDS] = {a, b, c, d, e};
    for (int i = 0; i < STATE_WORDS; i++) state[i] += sums[i];
}

uint64_t public_key_token(Cursor key) {
    uint32_t state[STATE_WORDS] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
    uint64_t padded_size = ((uint64_t)key.size + LENGTH_SIZE) / BLOCK_SIZE * BLOCK_SIZE + BLOCK_SIZE;
    for (uint64_t start = 0; start < padded_size; start += BLOCK_SIZE) {
        uint32_t words[ROUND_COUNT] = {0};
        for (int i = 0; i < BLOCK_SIZE; i++)
            words[i / 4] = words[i / 4] << 8 | padded_byte(key, padded_size, start + i);
        add_block(state, words);
    }
    return __builtin_bswap64((uint64_t)state[3] << 32 | state[4]);
}
