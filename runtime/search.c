// Searches of bytes and UTF-16 text, sixteen bytes at a time. They read nothing outside their arguments. Each
// pencil_find gives an index or -1.
#include <emmintrin.h>
#include <stdint.h>
#include <string.h>

enum { CHARS_PER_BLOCK = 8 };

static __m128i compare_chars(const uint16_t *block, uint16_t value) {
    return _mm_cmpeq_epi16(_mm_loadu_si128((const __m128i *)block), _mm_set1_epi16((int16_t)value));
}

// Two bits for each of the eight characters that equals the value.
static uint32_t match_chars(const uint16_t *block, uint16_t value) {
    return (uint32_t)_mm_movemask_epi8(compare_chars(block, value));
}

int32_t pencil_compare_bytes(const void *a, const void *b, size_t size) { return memcmp(a, b, size); }

int32_t pencil_find_byte(const uint8_t *bytes, uint8_t value, int32_t length) {
    const uint8_t *found = memchr(bytes, value, (size_t)length);
    return found ? (int32_t)(found - bytes) : -1;
}

// The text must fill a block. The last block overlaps the one before it.
int32_t pencil_find_char(const uint16_t *text, uint16_t value, int32_t length) {
    int64_t last = length - CHARS_PER_BLOCK;
    for (int64_t at = 0; at < last; at += CHARS_PER_BLOCK) {
        uint32_t matches = match_chars(text + at, value);
        if (matches) return (int32_t)at + __builtin_ctz(matches) / 2;
    }
    uint32_t matches = match_chars(text + last, value);
    return matches ? (int32_t)last + __builtin_ctz(matches) / 2 : -1;
}

// The part must not be empty. A place is compared in full only if two of its characters match, and those two are
// chosen to differ, so that a run of one character does not match everywhere.
int32_t pencil_find_text(const uint16_t *text, int32_t length, const uint16_t *part, int32_t part_length) {
    int32_t other = part_length - 1;
    while (other > 1 && part[other] == part[0]) other--;
    size_t part_size = (size_t)part_length * sizeof *part;
    int32_t places = length - part_length + 1;
    int32_t at = 0;
    for (; at <= places - CHARS_PER_BLOCK; at += CHARS_PER_BLOCK) {
        uint32_t matches = match_chars(text + at, part[0]) & match_chars(text + at + other, part[other]) & 0x5555;
        for (; matches; matches &= matches - 1) {
            int32_t place = at + __builtin_ctz(matches) / 2;
            if (memcmp(text + place, part, part_size) == 0) return place;
        }
    }
    for (; at < places; at++)
        if (text[at] == part[0] && memcmp(text + at, part, part_size) == 0) return at;
    return -1;
}

// Bit N says that character N is one of the three values. The text has from 8 to 64 characters.
uint64_t pencil_match_any_char(const uint16_t *text, int32_t length, uint16_t first, uint16_t second, uint16_t third) {
    uint64_t matches = 0;
    for (int32_t at = 0; at < length; at += CHARS_PER_BLOCK) {
        if (at > length - CHARS_PER_BLOCK) at = length - CHARS_PER_BLOCK;
        __m128i equal =
            compare_chars(text + at, first) | compare_chars(text + at, second) | compare_chars(text + at, third);
        matches |= (uint64_t)_mm_movemask_epi8(_mm_packs_epi16(equal, _mm_setzero_si128())) << at;
    }
    return matches;
}
