#include "runtime/metal/threads/timer.h"

#include "runtime/metal/interrupts/lines.h"
#include "runtime/metal/processor/apic.h"
#include "runtime/metal/processor/core.h"
#include "runtime/platform.h"

enum {
    DIVIDE_BY_16 = 3,
    MEASURED_NANOSECONDS = 2000000,
    NANOSECONDS_PER_MILLISECOND = 1000000,
    LONGEST_NANOSECONDS = 1000 * NANOSECONDS_PER_MILLISECOND,
    FIRMWARE_TICK_NANOSECONDS = 10 * NANOSECONDS_PER_MILLISECOND,
};

static uint64_t counts_per_millisecond;
static struct {
    uint32_t control, divisor, start;
    uint16_t masks;
    uint64_t tick_time;
} firmware;

// The time surrounds the counts, so a delay can only make the rate too low, and the timer early.
static uint64_t measure_rate(void) {
    uint64_t start = platform_nanoseconds();
    apic_write(APIC_TIMER_START, UINT32_MAX);
    for (uint64_t end = platform_nanoseconds() + MEASURED_NANOSECONDS; platform_nanoseconds() < end;) continue;
    uint64_t counts = UINT32_MAX - apic_read(APIC_TIMER_COUNT);
    return 1 + counts * NANOSECONDS_PER_MILLISECOND / (platform_nanoseconds() - start);
}

void timer_start(void) {
    apic_write(APIC_TIMER, APIC_MASKED | ATTENTION_VECTOR);
    apic_write(APIC_TIMER_DIVISOR, DIVIDE_BY_16);
    if (!counts_per_millisecond) counts_per_millisecond = measure_rate();
    apic_write(APIC_TIMER, ATTENTION_VECTOR);
    timer_set(0);
}

void timer_set(uint64_t nanoseconds) {
    if (nanoseconds > LONGEST_NANOSECONDS) nanoseconds = LONGEST_NANOSECONDS;
    apic_write(APIC_TIMER_START, (uint32_t)(1 + nanoseconds * counts_per_millisecond / NANOSECONDS_PER_MILLISECOND));
}

void timer_lend(void) {
    apic_write(APIC_TIMER, APIC_MASKED | ATTENTION_VECTOR);
    // The firmware would never acknowledge an interrupt of the kernel's, and that would hold up all its own.
    first_core.handler_depth++;
    while (apic_has(APIC_REQUESTED, ATTENTION_VECTOR)) __asm__ volatile("sti; nop; cli" : : : "memory");
    first_core.handler_depth--;
    apic_write(APIC_TIMER_DIVISOR, firmware.divisor);
    apic_write(APIC_TIMER_START, firmware.start);
    apic_write(APIC_TIMER, firmware.control);
    lines_write_masks(firmware.masks);
    // Its count starts afresh, so short calls would never let its drivers poll their devices.
    uint64_t now = platform_nanoseconds();
    if ((firmware.control & APIC_MASKED) || !firmware.start || now - firmware.tick_time < FIRMWARE_TICK_NANOSECONDS)
        return;
    firmware.tick_time = now;
    apic_send(0, TO_SELF | (uint8_t)firmware.control);
}

void timer_take(void) {
    firmware.control = apic_read(APIC_TIMER);
    firmware.divisor = apic_read(APIC_TIMER_DIVISOR);
    firmware.start = apic_read(APIC_TIMER_START);
    firmware.masks = lines_read_masks();
    lines_write_masks(UINT16_MAX);
    timer_start();
}
