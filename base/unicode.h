// Converts text between UTF-8 and little-endian UTF-16. The result stops where the input is malformed.
#pragma once

#include "base/buffer.h"

Buffer utf8_to_utf16(Arena *arena, const void *bytes, size_t size_in_bytes);
Buffer utf16_to_utf8(Arena *arena, const void *bytes, size_t size_in_bytes);
