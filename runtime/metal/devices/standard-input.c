// Standard input, from the serial port and the keyboard. A device belongs to the program once that handles its
// interrupt.
#include "abi/emulator.h"
#include "runtime/metal/boot.h"
#include "runtime/metal/devices/input-waits.h"
#include "runtime/metal/devices/kernel-console.h"
#include "runtime/metal/devices/keyboard.h"
#include "runtime/metal/interrupts/handlers.h"
#include "runtime/platform.h"

#include <string.h>

enum { ESCAPE = 0x1b, DELETE = 0x7f, SEQUENCE_NANOSECONDS = 50000000 };

static int32_t early_byte = -1; // A byte that came after an Escape, but began no sequence.
static int32_t next_key = -1;
static bool follows_return, has_ended;
// The line that has been typed, and how much of it the program has read.
static char line[4096];
static size_t line_size, read_size;

static int32_t wait_briefly_for_serial(void) {
    int32_t byte = take_serial_byte();
    for (uint64_t end = platform_nanoseconds() + SEQUENCE_NANOSECONDS; byte < 0 && platform_nanoseconds() < end;)
        byte = take_serial_byte();
    return byte;
}

// As xterm sends them: Escape, [ or O, numbers, and then a letter or a tilde. One that is not known gives -1.
static int32_t read_sequence(void) {
    static const int16_t by_letter[] = {KEY_UP, KEY_DOWN, KEY_RIGHT, KEY_LEFT, -1, KEY_END, -1, KEY_HOME};
    static const int16_t by_digit[] = {KEY_HOME, KEY_INSERT, KEY_DELETE, KEY_END, KEY_PAGE_UP, KEY_PAGE_DOWN};
    int32_t byte = wait_briefly_for_serial(), digit = 0, length = 0;
    if (byte != '[' && byte != 'O') {
        early_byte = byte;
        return ESCAPE;
    }
    for (; (byte = wait_briefly_for_serial()) >= '0' && byte <= ';'; length++) digit = byte;
    if (byte >= 'A' && byte <= 'H') return by_letter[byte - 'A'];
    return byte == '~' && length == 1 && digit >= '1' && digit <= '6' ? by_digit[digit - '1'] : -1;
}

static int32_t poll_serial(void) {
    if (program_handles(SERIAL_VECTOR)) return -1;
    int32_t byte = early_byte >= 0 ? early_byte : take_serial_byte();
    early_byte = -1;
    return byte == ESCAPE ? read_sequence() : byte;
}

static int32_t poll_devices(void) {
    int32_t key = poll_serial();
    if (key >= 0 || program_handles(KEYBOARD_VECTOR)) return key;
    return firmware_is_running() ? firmware_read_key() : keyboard_poll();
}

// The next byte or key, or -1. Each way to end a line gives one '\n', and both ways to erase give '\b'.
static int32_t poll_key(void) {
    int32_t key = poll_devices();
    if (key == '\n' && follows_return) {
        follows_return = false;
        key = poll_devices();
    }
    if (key >= 0) follows_return = key == '\r';
    return key == '\r' ? '\n' : key == DELETE ? '\b' : key;
}

int32_t pencil_peek_key(void) { return next_key = next_key < 0 ? poll_key() : next_key; }

int32_t pencil_take_key(void) {
    for (int32_t seen; seen = input_count(), pencil_peek_key() < 0;) await_input(seen);
    int32_t key = next_key;
    next_key = -1;
    return key;
}

static void erase_character(void) {
    if (!line_size) return;
    while (--line_size && (line[line_size] & 0xc0) == 0x80) continue;
    console_write("\b \b", 3);
}

// Echoes and edits a line, as a terminal's driver does.
static void read_line(void) {
    line_size = read_size = 0;
    for (int32_t key = -1; key != '\n' && key != END_OF_INPUT && line_size < sizeof line;) {
        key = pencil_take_key();
        if (key == '\b') {
            erase_character();
        } else if (key == END_OF_INPUT) {
            has_ended = !line_size;
        } else if (key <= UINT8_MAX) {
            line[line_size] = (char)key;
            console_write(&line[line_size++], 1);
        }
    }
}

int32_t pencil_console_read(int32_t file, uint8_t *bytes, int32_t count) {
    (void)file;
    if (count && read_size == line_size && !has_ended) read_line();
    size_t size = line_size - read_size < (size_t)count ? line_size - read_size : (size_t)count;
    memcpy(bytes, line + read_size, size);
    read_size += size;
    return (int32_t)size;
}
