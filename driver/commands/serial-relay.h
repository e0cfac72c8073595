// Makes a kernel's serial port look like the standard streams of a process.
#pragma once

#include <stdbool.h>

// Copies `from_kernel` to standard output until it ends, from the START_SIGNAL of abi/emulator.h on and with plain
// newlines. Meanwhile it copies standard input, and then its end, to the pipe `to_kernel`, unless that is -1.
// Returns false if standard output has failed.
bool relay_serial_port(int from_kernel, int to_kernel);
