// Text on the standard streams. Each function that writes gives 0 or an errno.
#pragma once

#include <stdint.h>

enum { LONGEST_UTF8 = 4 };

typedef enum Charset { CHARSET_UTF8 = 1, CHARSET_LATIN1, CHARSET_ASCII } Charset;

// The platform supplies these three. The charset is the locale's at the first call.
int32_t pencil_console_write(int32_t file, const uint8_t *bytes, int32_t count);
Charset pencil_console_charset(void);
// The byte for a character, or else for its likeness or a question mark, in a charset other than UTF-8.
uint8_t narrow_character(Charset charset, uint32_t code);

// Writes two UTF-16 texts in the console's charset, so that a line and its end take one write. Besides standard output
// and error, the file may be 3, for a fatal report, which is in UTF-8.
int32_t pencil_console_print(int32_t file, const uint16_t *text, int32_t length, const uint16_t *end,
                             int32_t end_length);
// Gives up waiting for the second half of a surrogate pair.
int32_t pencil_console_flush(int32_t file);

// Gives the end of what it wrote.
static inline uint8_t *encode_utf8(uint8_t *bytes, uint32_t code) {
    if (code < 0x80) {
        *bytes++ = (uint8_t)code;
        return bytes;
    }
    int following = 1 + (code >= 0x800) + (code >= 0x10000);
    *bytes++ = (uint8_t)(0xFF80U >> following | code >> 6 * following);
    while (following--) *bytes++ = (uint8_t)(0x80 | (code >> 6 * following & 0x3F));
    return bytes;
}
