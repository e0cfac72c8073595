#include "runtime/metal/interrupts/io-apic.h"

#include "runtime/metal/acpi.h"
#include "runtime/metal/interrupts/lines.h"
#include "runtime/metal/processor/apic.h"
#include "runtime/metal/processor/lock.h"

enum { VERSION = 1, FIRST_ROUTE = 0x10, LAST_NARROW_ID = 0xfe };
// ACPI's flags of an override.
enum { IS_ACTIVE_LOW = 3, IS_BY_LEVEL = 3 << 2 };

typedef struct Window {
    uint32_t index, unused[3], value;
} Window;

static Lock window_lock;

static void write_register(volatile Window *window, uint32_t index, uint32_t value) {
    window->index = index;
    window->value = value;
}

static bool route_in(const Controller *controller, uint32_t input, uint32_t route, uint32_t apic_id) {
    volatile Window *window = (Window *)(uintptr_t)controller->io_apic.address;
    uint32_t pin = input - controller->io_apic.first_input;
    lock_acquire(&window_lock);
    window->index = VERSION;
    bool has_pin = pin <= (window->value >> 16 & 0xff);
    if (has_pin) {
        write_register(window, FIRST_ROUTE + 2 * pin, route | APIC_MASKED);
        write_register(window, FIRST_ROUTE + 2 * pin + 1, apic_id << 24);
        write_register(window, FIRST_ROUTE + 2 * pin, route);
    }
    lock_release(&window_lock);
    return has_pin;
}

bool io_apic_route(uint32_t input, uint32_t route, uint32_t apic_id) {
    for (const Controller *each = NULL; apic_id <= LAST_NARROW_ID && (each = acpi_next_controller(each));)
        if (each->kind == CONTROLLER_IO_APIC && route_in(each, input, route, apic_id)) return true;
    return false;
}

bool io_apic_route_line(uint32_t line, uint32_t route, uint32_t apic_id) {
    for (const Controller *each = NULL; (each = acpi_next_controller(each));) {
        if (each->kind != CONTROLLER_OVERRIDE || each->override.line != line) continue;
        if ((each->override.flags & IS_ACTIVE_LOW) == IS_ACTIVE_LOW) route |= ROUTE_ACTIVE_LOW;
        if ((each->override.flags & IS_BY_LEVEL) == IS_BY_LEVEL) route |= ROUTE_BY_LEVEL;
        return io_apic_route(each->override.input, route, apic_id);
    }
    // A PC wires its timer to the input of the line that the 8259s keep for themselves. QEMU's microvm does not say so.
    if (line == 0) io_apic_route(CASCADE_LINE, route, apic_id);
    return io_apic_route(line, route, apic_id);
}
