#include "base/unicode.h"

#include <iconv.h>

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
