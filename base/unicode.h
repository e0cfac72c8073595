// Text that may be malformed: converting it, and making it safe to show.
#pragma once

#include "base/buffer.h"

// The UTF-16 is little-endian. The result stops where the input is malformed.
Buffer utf8_to_utf16(Arena *arena, const void *bytes, size_t size_in_bytes);
Buffer utf16_to_utf8(Arena *arena, const void *bytes, size_t size_in_bytes);
// Makes a file's text UTF-8 if it starts with the mark of UTF-16, as Windows PowerShell's redirections write.
void decode_saved_text(Buffer *text);

// A copy with `?` for each control character but a tab, and each byte that is not UTF-8: one harmless line.
char *printable(Arena *arena, const char *text);
