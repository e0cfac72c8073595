#include "runtime/metal/interrupts/lines.h"

#include "runtime/metal/interrupts/interrupt-state.h"
#include "runtime/metal/processor/apic.h"
#include "runtime/metal/processor/core.h"

enum {
    PRIMARY_COMMAND = 0x20,
    SECONDARY_COMMAND = 0xa0,
    BEGIN_INITIALIZATION = 0x11,
    READ_IN_SERVICE = 0x0b,
    END_OF_INTERRUPT = 0x20,

    TIMER_COUNTER = 0x40,
    TIMER_COMMAND = 0x43,
    COUNT_PERIODICALLY = 0x34,
};

uint16_t lines_read_masks(void) {
    return (uint16_t)(port_read8(SECONDARY_COMMAND + 1) << 8 | port_read8(PRIMARY_COMMAND + 1));
}

void lines_write_masks(uint16_t masks) {
    port_write8(PRIMARY_COMMAND + 1, (uint8_t)masks);
    port_write8(SECONDARY_COMMAND + 1, (uint8_t)(masks >> 8));
}

static void initialize_controller(uint16_t command, uint8_t first_vector, uint8_t wiring) {
    port_write8(command, BEGIN_INITIALIZATION);
    port_write8(command + 1, first_vector);
    port_write8(command + 1, wiring);
    port_write8(command + 1, 1); // 8086 mode.
}

void lines_start(void) {
    // Firmware need not leave the timer counting. This is its slowest rate, 18.2 Hz, as a BIOS sets it.
    port_write8(TIMER_COMMAND, COUNT_PERIODICALLY);
    port_write8(TIMER_COUNTER, 0);
    port_write8(TIMER_COUNTER, 0);
    initialize_controller(PRIMARY_COMMAND, FIRST_DEVICE_VECTOR, 1 << CASCADE_LINE);
    initialize_controller(SECONDARY_COMMAND, FIRST_DEVICE_VECTOR + 8, CASCADE_LINE);
    lines_write_masks((uint16_t) ~(1 << CASCADE_LINE));
    // Nor need it connect the controllers to the core.
    if (!apic_start()) return;
    apic_write(APIC_FIRST_PIN, DELIVER_FROM_8259);
    first_core.apic_id = apic_own_id();
}

// A controller reports its last line for a request that went away.
bool line_is_spurious(uint32_t line) {
    if (line != 7 && line != 15) return false;
    uint16_t command = line == 7 ? PRIMARY_COMMAND : SECONDARY_COMMAND;
    port_write8(command, READ_IN_SERVICE);
    if (port_read8(command) & 0x80) return false;
    if (line == 15) port_write8(PRIMARY_COMMAND, END_OF_INTERRUPT);
    return true;
}

void line_acknowledge(uint32_t line) {
    if (line >= 8) port_write8(SECONDARY_COMMAND, END_OF_INTERRUPT);
    port_write8(PRIMARY_COMMAND, END_OF_INTERRUPT);
}
