#include "runtime/metal/devices/kernel-console.h"

#include "abi/emulator.h"
#include "runtime/console.h"
#include "runtime/metal/devices/screen.h"
#include "runtime/metal/devices/serial.h"

Lock console_lock;

static bool is_within_line;

void console_start(void) {
    serial_start();
    port_write8(START_PORT, START_SIGNAL);
    screen_start();
}

// Interrupts wait for only one character at a time. A handler's text therefore stays whole, and a thread's may not.
void console_write(const char *text, size_t size) {
    lock_acquire(&console_lock);
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '\n') serial_put('\r');
        serial_put((uint8_t)text[i]);
        screen_put((uint8_t)text[i]);
        is_within_line = text[i] != '\n';
        if (!console_lock.were_interrupts_enabled) continue;
        lock_release(&console_lock);
        lock_acquire(&console_lock);
    }
    screen_show_cursor();
    lock_release(&console_lock);
}

void console_start_line(void) {
    if (is_within_line) console_write("\n", 1);
}

void console_drain(void) { serial_drain(); }

int32_t pencil_console_write(int32_t file, const uint8_t *bytes, int32_t count) {
    (void)file;
    console_write((const char *)bytes, (size_t)count);
    return 0;
}

// A kernel has no locale, so its charset is settled from the start and nothing is ever narrowed.
Charset pencil_locale_charset(void) { return CHARSET_UTF8; }

Charset pencil_console_charset(void) { return CHARSET_UTF8; }

int32_t pencil_console_has_charset(void) { return true; }

uint8_t narrow_character(Charset charset, uint32_t code) {
    (void)charset, (void)code;
    return '?';
}

int32_t SystemNative_IsATty(intptr_t file) {
    (void)file;
    return true;
}
