// Waiting for a key. With threads, the reader sleeps until a device interrupts. Without, it polls.
#pragma once

#include <stdint.h>

// The next byte from the serial port, or -1.
int32_t take_serial_byte(void);
// The reader takes this count, looks for a key, and if there is none waits for the count to change.
int32_t input_count(void);
void await_input(int32_t seen_count);
