// For Pencil.Metal: interrupts that go to a core of the program's choice.
#include "runtime/metal/interrupts/io-apic.h"
#include "runtime/metal/processor/apic.h"
#include "runtime/metal/processor/core.h"

// Negative if that core is not running.
int64_t pencil_apic_id(int32_t index) {
    for (const Core *core = &first_core; core; core = core->next)
        if (core->index == (uint32_t)index) return core->apic_id;
    return -1;
}

int32_t pencil_route_input(uint32_t input, uint32_t route, uint32_t apic_id) {
    return io_apic_route(input, route, apic_id);
}

void pencil_interrupt_core(uint32_t apic_id, uint8_t vector) {
    bool were_enabled = disable_interrupts();
    apic_send(apic_id, vector);
    restore_interrupts(were_enabled);
}
