// A PS/2 keyboard with the United States' layout.
#pragma once

#include <stdint.h>

// Keys without a character. Their low byte is their ConsoleKey.
enum {
    KEY_PAGE_UP = 0x100 + 33,
    KEY_PAGE_DOWN,
    KEY_END,
    KEY_HOME,
    KEY_LEFT,
    KEY_UP,
    KEY_RIGHT,
    KEY_DOWN,
    KEY_INSERT = 0x100 + 45,
    KEY_DELETE
};

// The next character or key that has been typed, or -1.
int32_t keyboard_poll(void);
