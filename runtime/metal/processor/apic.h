// The local APIC of the calling core. See Intel's Software Developer's Manual, volume 3, "Advanced Programmable
// Interrupt Controller".
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    // The scheduler's timer, and each request of one core to another. The receiver looks for what there is to do.
    ATTENTION_VECTOR = 0xfe,
    SPURIOUS_VECTOR = 0xff,
};

typedef enum ApicRegister {
    APIC_ID = 0x20,
    APIC_END_OF_INTERRUPT = 0xb0,
    APIC_SPURIOUS = 0xf0,
    APIC_IN_SERVICE = 0x100,
    APIC_REQUESTED = 0x200,
    APIC_COMMAND = 0x300,
    APIC_DESTINATION = 0x310,
    APIC_TIMER = 0x320,
    APIC_FIRST_PIN = 0x350,
    APIC_TIMER_START = 0x380,
    APIC_TIMER_COUNT = 0x390,
    APIC_TIMER_DIVISOR = 0x3e0,
} ApicRegister;

// Bits of a command, or of a local source of interrupts, beside the vector.
enum {
    DELIVER_UNMASKABLE = 4 << 8,
    DELIVER_INIT = 5 << 8,
    DELIVER_STARTUP = 6 << 8,
    DELIVER_FROM_8259 = 7 << 8,
    APIC_MASKED = 1 << 16,
    TO_SELF = 1 << 18,
    TO_ALL_OTHERS = 3 << 18,
};

// Enables it in the mode that the first core has. Returns false if the processor has none.
bool apic_start(void);
// Whether it is in x2APIC mode, where an id can be above 254. This needs no start.
bool apic_has_wide_ids(void);
uint32_t apic_read(ApicRegister name);
void apic_write(ApicRegister name, uint32_t value);
uint32_t apic_own_id(void);
// Reads a vector's bit of APIC_IN_SERVICE or APIC_REQUESTED. False before the start.
bool apic_has(ApicRegister set, uint32_t vector);
// Interrupts are disabled.
void apic_send(uint32_t id, uint32_t command);
