#include "base/buffer.h"

#include <stdio.h>
#include <string.h>

uint8_t *buffer_extend(Buffer *buffer, size_t size_in_bytes) {
    if (buffer->capacity - buffer->size <= size_in_bytes) {
        buffer->capacity = (buffer->size + size_in_bytes) * 2 + 32;
        uint8_t *grown = arena_allocate(buffer->arena, buffer->capacity);
        if (buffer->size) memcpy(grown, buffer->bytes, buffer->size);
        buffer->bytes = grown;
    }
    uint8_t *added = buffer->bytes + buffer->size;
    buffer->size += size_in_bytes;
    return memset(added, 0, size_in_bytes + 1);
}

void buffer_append(Buffer *buffer, const void *bytes, size_t size_in_bytes) {
    if (size_in_bytes) memcpy(buffer_extend(buffer, size_in_bytes), bytes, size_in_bytes);
}

void buffer_append_integer(Buffer *buffer, uint64_t value, size_t size_in_bytes) {
    uint8_t *bytes = buffer_extend(buffer, size_in_bytes);
    for (size_t i = 0; i < size_in_bytes; i++) bytes[i] = (uint8_t)(value >> (8 * i));
}

void buffer_append_uleb128(Buffer *buffer, uint64_t value) {
    for (; value >= 0x80; value >>= 7) buffer_append_integer(buffer, value | 0x80, 1);
    buffer_append_integer(buffer, value, 1);
}

void buffer_append_compressed(Buffer *buffer, uint32_t value) {
    int size = value < 0x80 ? 1 : value < 0x4000 ? 2 : 4;
    value |= size == 1 ? 0 : size == 2 ? 0x8000 : 0xc0000000;
    while (size--) buffer_append_integer(buffer, value >> size * 8, 1);
}

void buffer_align(Buffer *buffer, size_t alignment) {
    buffer_extend(buffer, align_up(buffer->size, alignment) - buffer->size);
}

void buffer_print(Buffer *buffer, const char *text) { buffer_append(buffer, text, strlen(text)); }

// Nearly every text is short, and so is formatted only once.
void buffer_format(Buffer *buffer, const char *format, ...) {
    char start[256];
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(start, sizeof start, format, arguments);
    va_end(arguments);
    if (length < sizeof start) {
        memcpy(buffer_extend(buffer, length), start, length);
        return;
    }
    va_start(arguments, format);
    vsnprintf((char *)buffer_extend(buffer, length), length + 1, format, arguments);
    va_end(arguments);
}

const char *buffer_text(const Buffer *buffer) { return buffer->bytes ? (const char *)buffer->bytes : ""; }
