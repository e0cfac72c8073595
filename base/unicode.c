// The late compiler uses these too. It cannot call iconv, which loads a module for UTF-16, and which a kernel lacks.
#include "base/unicode.h"

#include <string.h>

#include "base/cursor.h"

// Zero if no well-formed character starts here, by table 3-7 of the Unicode standard.
static size_t character_size(const uint8_t *text, size_t available) {
    if (*text < 0x80) return 1;
    size_t size = *text < 0xc2 || *text > 0xf4 ? 0 : *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
    if (!size || size > available) return 0;
    for (size_t i = 1; i < size; i++)
        if ((text[i] & 0xc0) != 0x80) return 0;
    uint8_t least = *text == 0xe0 ? 0xa0 : *text == 0xf0 ? 0x90 : 0x80;
    uint8_t most = *text == 0xed ? 0x9f : *text == 0xf4 ? 0x8f : 0xbf;
    return text[1] >= least && text[1] <= most ? size : 0;
}

Buffer utf8_to_utf16(Arena *arena, const void *bytes, size_t size_in_bytes) {
    Buffer units = {.arena = arena};
    buffer_extend(&units, size_in_bytes * 2);
    units.size = 0;
    const uint8_t *next = bytes;
    for (size_t size; size_in_bytes && (size = character_size(next, size_in_bytes)); size_in_bytes -= size) {
        uint32_t code = size == 1 ? *next++ : *next++ & 0x7fU >> size;
        for (size_t i = 1; i < size; i++) code = code << 6 | (*next++ & 0x3f);
        if (code > 0xffff) buffer_append_integer(&units, 0xd800 + ((code - 0x10000) >> 10), 2);
        buffer_append_integer(&units, code > 0xffff ? 0xdc00 + (code & 0x3ff) : code, 2);
    }
    return units;
}

Buffer utf16_to_utf8(Arena *arena, const void *bytes, size_t size_in_bytes) {
    Buffer text = {.arena = arena};
    buffer_extend(&text, 0);
    for (Cursor units = {.bytes = bytes, .size = size_in_bytes}; cursor_left(&units) >= 2;) {
        uint32_t code = cursor_u16(&units);
        if (code >> 11 == 0xd800 >> 11) {
            uint32_t low = cursor_u16(&units);
            if (code >= 0xdc00 || low >> 10 != 0xdc00 >> 10) break;
            code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
        }
        int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
        buffer_append_integer(&text, more ? 0xff80U >> more | code >> more * 6 : code, 1);
        while (more--) buffer_append_integer(&text, 0x80 | (code >> more * 6 & 0x3f), 1);
    }
    return text;
}

void decode_saved_text(Buffer *text) {
    if (strncmp(buffer_text(text), "\xff\xfe", 2) == 0) *text = utf16_to_utf8(text->arena, text->bytes, text->size);
}

char *printable(Arena *arena, const char *text) {
    char *copy = arena_copy(arena, text, strlen(text) + 1);
    for (uint8_t *next = (uint8_t *)copy; *next; next += character_size(next, SIZE_MAX))
        if ((*next < ' ' && *next != '\t') || *next == 0x7f || !character_size(next, SIZE_MAX)) *next = '?';
    return copy;
}
