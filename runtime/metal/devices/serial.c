// See the data sheet of the 16550.
#include "runtime/metal/devices/serial.h"

#include "runtime/metal/processor/instructions.h"

enum {
    DATA = 0x3f8,
    INTERRUPT_ENABLE = DATA + 1,
    LINE_CONTROL = DATA + 3,
    MODEM_CONTROL = DATA + 4,
    LINE_STATUS = DATA + 5,

    SELECT_DIVISOR = 0x80,
    EIGHT_BITS = 0x03,
    READY_AND_WIRED = 0x0b, // DTR, RTS, and the output that connects the interrupt line.
    HAS_DATA = 0x01,
    HAS_ROOM = 0x20,
    IS_EMPTY = 0x40,
    NO_DEVICE = 0xff, // This has both of the bits that output waits for.
};

// The FIFOs stay as they are, since turning them on would drop what has been typed already.
void serial_start(void) {
    serial_drain();
    port_write8(INTERRUPT_ENABLE, 0);
    port_write8(LINE_CONTROL, SELECT_DIVISOR);
    port_write8(DATA, 1);
    port_write8(DATA + 1, 0);
    port_write8(LINE_CONTROL, EIGHT_BITS);
    port_write8(MODEM_CONTROL, READY_AND_WIRED);
}

void serial_enable_interrupt(void) { port_write8(INTERRUPT_ENABLE, HAS_DATA); }

static void wait_for(uint8_t status) {
    while (!(port_read8(LINE_STATUS) & status)) __builtin_ia32_pause();
}

void serial_put(uint8_t byte) {
    wait_for(HAS_ROOM);
    port_write8(DATA, byte);
}

void serial_drain(void) { wait_for(IS_EMPTY); }

int32_t serial_poll(void) {
    uint8_t status = port_read8(LINE_STATUS);
    return status != NO_DEVICE && (status & HAS_DATA) ? port_read8(DATA) : -1;
}
