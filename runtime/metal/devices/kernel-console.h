// Standard output and error, which go to the serial port and the screen.
#pragma once

#include "runtime/metal/processor/lock.h"

// Whoever holds it has the devices, and the report of a panic, to itself.
extern Lock console_lock __attribute__((visibility("hidden")));

void console_start(void);
// UTF-8. A newline gains a carriage return on the serial port.
void console_write(const char *text, size_t size);
// Ends the current line, if it has any text.
void console_start_line(void);
// Waits until all output has left the machine.
void console_drain(void);
