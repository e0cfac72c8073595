// Reads untrusted bytes. A read past the end gives zeros and sets `has_failed`, which stays set, so a reader can take
// several values and test once.
#pragma once

#include <string.h>

#include "base/arena.h"

typedef struct Cursor {
    const uint8_t *bytes;
    size_t size, offset;
    bool has_failed;
} Cursor;

static inline size_t cursor_left(const Cursor *cursor) { return cursor->size - cursor->offset; }

// Steps over bytes, and gives a cursor on just those.
static inline Cursor cursor_take(Cursor *cursor, uint64_t size_in_bytes) {
    if (cursor->has_failed || size_in_bytes > cursor_left(cursor)) {
        cursor->has_failed = true;
        return (Cursor){.bytes = (const uint8_t *)"", .has_failed = true};
    }
    Cursor part = {.bytes = cursor->bytes + cursor->offset, .size = size_in_bytes};
    cursor->offset += size_in_bytes;
    return part;
}

// The same bytes, from another offset.
static inline Cursor cursor_at(Cursor cursor, uint64_t offset) {
    cursor.offset = 0;
    cursor_take(&cursor, offset);
    return cursor;
}

// A little-endian integer of up to 8 bytes.
static inline uint64_t cursor_integer(Cursor *cursor, size_t size_in_bytes) {
    Cursor part = cursor_take(cursor, size_in_bytes);
    uint64_t value = 0;
    if (!part.has_failed) memcpy(&value, part.bytes, size_in_bytes);
    return value;
}

static inline uint8_t cursor_u8(Cursor *cursor) { return (uint8_t)cursor_integer(cursor, 1); }
static inline uint16_t cursor_u16(Cursor *cursor) { return (uint16_t)cursor_integer(cursor, 2); }
static inline uint32_t cursor_u32(Cursor *cursor) { return (uint32_t)cursor_integer(cursor, 4); }
static inline uint8_t cursor_peek(Cursor cursor) { return cursor_u8(&cursor); }

// An unsigned integer of one, two or four bytes, as in ECMA-335 II.23.2.
static inline uint32_t cursor_compressed(Cursor *cursor) {
    uint32_t value = cursor_u8(cursor);
    if (value < 0x80) return value;
    int more = value < 0xc0 ? 1 : 3;
    value &= more == 1 ? 0x3f : 0x1f;
    while (more--) value = value << 8 | cursor_u8(cursor);
    return value;
}

// A run of bytes after its compressed length.
static inline Cursor cursor_blob(Cursor *cursor) { return cursor_take(cursor, cursor_compressed(cursor)); }
