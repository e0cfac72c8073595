// The charset of the user's locale, as in de_DE.ISO-8859-1, which .NET's console follows if it has that encoding.
#include "runtime/console.h"

#include <stdbool.h>
#include <stdlib.h>

static Charset chosen;

// The part of the locale's name between its dot and any @. Each list has .NET's names for one encoding.
static bool is_one_of(const char *name, const char *list) {
    while (*list) {
        // strncasecmp would bring the pages of the C library's locales into every program's memory.
        const char *next = name;
        for (; *list && *list == (*next >= 'A' && *next <= 'Z' ? *next - 'A' + 'a' : *next); list++) next++;
        if (!*list && (!*next || *next == '@')) return true;
        while (*list++) {
        }
    }
    return false;
}

Charset pencil_locale_charset(void) {
    const char *name = NULL;
    for (const char *variable = "LC_ALL\0LC_MESSAGES\0LANG\0"; *variable && !(name && *name);) {
        name = getenv(variable);
        while (*variable++) {
        }
    }
    while (name && *name && *name++ != '.') {
    }
    if (!name) return CHARSET_UTF8;
    if (is_one_of(name, "iso-8859-1\0iso8859-1\0iso_8859-1\0iso_8859-1:1987\0iso-ir-100\0latin1\0l1\0csisolatin1\0"
                        "cp819\0ibm819\0"))
        return CHARSET_LATIN1;
    return is_one_of(name, "us-ascii\0ascii\0us\0csascii\0ansi_x3.4-1968\0ansi_x3.4-1986\0iso646-us\0iso_646.irv:1991\0"
                           "iso-ir-6\0cp367\0ibm367\0")
               ? CHARSET_ASCII
               : CHARSET_UTF8;
}

Charset pencil_console_charset(void) {
    Charset charset = __atomic_load_n(&chosen, __ATOMIC_RELAXED);
    if (!charset) __atomic_store_n(&chosen, charset = pencil_locale_charset(), __ATOMIC_RELAXED);
    return charset;
}

int32_t pencil_console_has_charset(void) { return __atomic_load_n(&chosen, __ATOMIC_RELAXED) != 0; }

// Encoding.Latin1 writes these look-alikes for what it lacks.
uint8_t narrow_character(Charset charset, uint32_t code) {
    static const char extended_latin[] = // From U+0100.
        "AaAaAaCcCcCcCcDdDdEeEeEeEeEeGgGgGgGgHhHhIiIiIiIiIi??JjKk?LlLlLl??LlNnNnNn???OoOoOoOoRrRrRrSsSsSs"
        "SsTtTtTtUuUuUuUuUuUuWwYyYZzZzZz?b????????D???????Ff????I??l????OOo?????????t??TUu?????z?????????"
        "?????????????AaIiOoUuUuUuUuUu?Aa????GgGgKkOoOo??j";
    static const uint16_t others[] = {0x261,  0x2b9,  0x2ba,  0x2bc,  0x2c4,  0x2c6,  0x2c8,  0x2cb,  0x2cd,
                                      0x2dc,  0x300,  0x302,  0x303,  0x30e,  0x331,  0x332,  0x2010, 0x2011,
                                      0x2013, 0x2014, 0x2018, 0x2019, 0x201a, 0x201c, 0x201d, 0x201e, 0x2022,
                                      0x2026, 0x2032, 0x2035, 0x2039, 0x203a, 0x2122};
    static const char look_alikes[] = "g'\"'^^'`_~`^~\"__----'',\"\"\"..'`<>T";
    enum { FIRST_SPACE = 0x2000, LAST_SPACE = 0x2006, FULL_WIDTH_OFFSET = 0xfee0 };
    if (charset == CHARSET_ASCII) return code < 0x80 ? (uint8_t)code : '?';
    if (code < 0x100) return (uint8_t)code;
    if (code - 0x100 < sizeof extended_latin - 1) return (uint8_t)extended_latin[code - 0x100];
    if (code >= FIRST_SPACE && code <= LAST_SPACE) return ' ';
    if (code >= FULL_WIDTH_OFFSET + '!' && code <= FULL_WIDTH_OFFSET + '~') return (uint8_t)(code - FULL_WIDTH_OFFSET);
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (others[i] == code) return (uint8_t)look_alikes[i];
    return '?';
}
