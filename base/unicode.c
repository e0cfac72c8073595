#include "base/unicode.h"

#include <iconv.h>
#include <string.h>

static Buffer convert(Arena *arena, const char *to, const char *from, const void *bytes, size_t size_in_bytes) {
    Buffer result = {.arena = arena};
    size_t room = size_in_bytes * 2;
    char *input = (char *)bytes;
    char *output = (char *)buffer_extend(&result, room);
    iconv_t converter = iconv_open(to, from);
    iconv(converter, &input, &size_in_bytes, &output, &room);
    iconv_close(converter);
    result.size -= room;
    return result;
}

Buffer utf8_to_utf16(Arena *arena, const void *bytes, size_t size_in_bytes) {
    return convert(arena, "UTF-16LE", "UTF-8", bytes, size_in_bytes);
}

Buffer utf16_to_utf8(Arena *arena, const void *bytes, size_t size_in_bytes) {
    return convert(arena, "UTF-8", "UTF-16LE", bytes, size_in_bytes);
}

// Zero if no well-formed character starts here, by table 3-7 of the Unicode standard.
static size_t character_size(const uint8_t *text) {
    if (*text < 0x80) return 1;
    size_t size = *text < 0xc2 || *text > 0xf4 ? 0 : *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
    for (size_t i = 1; i < size; i++)
        if ((text[i] & 0xc0) != 0x80) return 0;
    uint8_t least = *text == 0xe0 ? 0xa0 : *text == 0xf0 ? 0x90 : 0x80;
    uint8_t most = *text == 0xed ? 0x9f : *text == 0xf4 ? 0x8f : 0xbf;
    return text[1] >= least && text[1] <= most ? size : 0;
}

char *printable(Arena *arena, const char *text) {
    char *copy = arena_copy(arena, text, strlen(text) + 1);
    for (uint8_t *next = (uint8_t *)copy; *next; next += character_size(next))
        if ((*next < ' ' && *next != '\t') || *next == 0x7f || !character_size(next)) *next = '?';
    return copy;
}
