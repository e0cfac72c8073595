// The 8042 controller translates every keyboard's codes to scan code set 1.
#include "runtime/metal/devices/keyboard.h"

#include "runtime/metal/processor/instructions.h"

enum {
    DATA = 0x60,
    STATUS = 0x64,
    HAS_DATA = 0x01,
    IS_FROM_MOUSE = 0x20,
    NO_DEVICE = 0xff,

    RELEASED = 0x80,
    EXTENDED = 0xe0,
    ENTER = 0x1c,
    CONTROL = 0x1d,
    LEFT_SHIFT = 0x2a,
    SLASH = 0x35,
    RIGHT_SHIFT = 0x36,
    CAPS_LOCK = 0x3a,
    HOME = 0x47,
};

static const char plain[] = "\0\0331234567890-=\b\tqwertyuiop[]\r\0asdfghjkl;'`\0\\zxcvbnm,./\0*\0 ";
static const char shifted[] = "\0\033!@#$%^&*()_+\b\tQWERTYUIOP{}\r\0ASDFGHJKL:\"~\0|ZXCVBNM<>?\0*\0 ";

// Those from HOME on, after EXTENDED.
static const int16_t moves[] = {KEY_HOME, KEY_UP,   KEY_PAGE_UP,   -1,         KEY_LEFT,  -1, KEY_RIGHT, -1,
                                KEY_END,  KEY_DOWN, KEY_PAGE_DOWN, KEY_INSERT, KEY_DELETE};

static bool is_down[RELEASED];
static bool is_extended, has_caps_lock;

static int32_t translate(uint8_t code) {
    uint8_t key = code % RELEASED;
    bool was_extended = is_extended;
    is_extended = code == EXTENDED;
    if (was_extended && code >= HOME && code < HOME + sizeof moves / sizeof *moves) return moves[code - HOME];
    if (is_extended || (was_extended && key != CONTROL && key != ENTER && key != SLASH)) return -1;
    is_down[key] = code < RELEASED;
    if (code == CAPS_LOCK) has_caps_lock = !has_caps_lock;
    if (code >= sizeof plain || !plain[code]) return -1;
    bool is_letter = plain[code] >= 'a' && plain[code] <= 'z';
    if (is_letter && is_down[CONTROL]) return plain[code] - 'a' + 1;
    bool is_shifted = (is_down[LEFT_SHIFT] || is_down[RIGHT_SHIFT]) != (is_letter && has_caps_lock);
    return is_shifted ? shifted[code] : plain[code];
}

int32_t keyboard_poll(void) {
    for (;;) {
        uint8_t status = port_read8(STATUS);
        if (status == NO_DEVICE || !(status & HAS_DATA)) return -1;
        uint8_t code = port_read8(DATA);
        int32_t character = status & IS_FROM_MOUSE ? -1 : translate(code);
        if (character >= 0) return character;
    }
}
