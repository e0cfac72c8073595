// COM1, at 115,200 baud with eight bits, no parity and one stop bit. A machine need not have it.
#pragma once

#include <stdint.h>

void serial_start(void);
void serial_put(uint8_t byte);
// Waits until the last byte has left.
void serial_drain(void);
// The next byte that has come, or -1.
int32_t serial_poll(void);
// From then on, a byte that comes interrupts.
void serial_enable_interrupt(void);
