// What a kernel tells the emulator that runs it. On a real machine these ports have no device.
#pragma once

enum {
    // QEMU's isa-debug-exit ends the emulator, but loses the code's top bit. So the code goes to a second port first.
    EXIT_PORT = 0xf4,
    EXIT_CODE_PORT = 0xf8,
    // The kernel writes the signal here once the serial port is its own. What came before was the firmware's.
    START_PORT = 0xe9,
    START_SIGNAL = 0xff,
    // On the serial port, at the start of a line.
    END_OF_INPUT = 0x04,
};
