// Bytes or text that grow at the end, in an arena: `Buffer text = {.arena = scratch};`.
// The bytes are always followed by a NUL that `size` does not count.
#pragma once

#include "base/arena.h"

typedef struct Buffer {
    Arena *arena;
    uint8_t *bytes;
    size_t size, capacity;
} Buffer;

// Appends zeros and returns where they are. The pointer holds until the next append.
uint8_t *buffer_extend(Buffer *buffer, size_t size_in_bytes);
void buffer_append(Buffer *buffer, const void *bytes, size_t size_in_bytes);
// Appends the low bytes of `value`, least significant first.
void buffer_append_integer(Buffer *buffer, uint64_t value, size_t size_in_bytes);
// Appends an unsigned LEB128: seven bits a byte, least significant first, with the top bit set in all but the last.
void buffer_append_uleb128(Buffer *buffer, uint64_t value);
// Appends an unsigned integer of one, two or four bytes, as in ECMA-335 II.23.2.
void buffer_append_compressed(Buffer *buffer, uint32_t value);
void buffer_align(Buffer *buffer, size_t alignment);
void buffer_print(Buffer *buffer, const char *text);
void buffer_format(Buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));
const char *buffer_text(const Buffer *buffer);
