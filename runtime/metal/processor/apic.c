#include "runtime/metal/processor/apic.h"

#include "runtime/metal/processor/instructions.h"

#include <cpuid.h>

enum {
    HAS_APIC = 1 << 9,
    BASE_REGISTER = 0x1b,
    IS_WIDE = 1 << 10,
    IS_ON = 1 << 11,
    FIRST_WIDE_REGISTER = 0x800,
    REGISTER_SPACING = 16,
    IS_ENABLED = 1 << 8,
    IS_SENDING = 1 << 12,
    ASSERTS = 1 << 14,
};

static uintptr_t registers;
static bool is_wide;

static uint64_t read_base(void) {
    unsigned a, b, c, d;
    __cpuid(1, a, b, c, d);
    return d & HAS_APIC ? read_model_register(BASE_REGISTER) : 0;
}

bool apic_has_wide_ids(void) { return read_base() & IS_WIDE; }

bool apic_start(void) {
    uint64_t base = read_base();
    if (!(base & IS_ON)) return false;
    if (is_wide) write_model_register(BASE_REGISTER, base | IS_WIDE);
    is_wide |= (base & IS_WIDE) != 0;
    registers = align_down(base, PAGE_SIZE);
    apic_write(APIC_SPURIOUS, IS_ENABLED | SPURIOUS_VECTOR);
    return true;
}

uint32_t apic_read(ApicRegister name) {
    return is_wide ? (uint32_t)read_model_register(FIRST_WIDE_REGISTER + name / REGISTER_SPACING)
                   : *(volatile uint32_t *)(registers + name);
}

void apic_write(ApicRegister name, uint32_t value) {
    if (is_wide)
        write_model_register(FIRST_WIDE_REGISTER + name / REGISTER_SPACING, value);
    else
        *(volatile uint32_t *)(registers + name) = value;
}

uint32_t apic_own_id(void) { return apic_read(APIC_ID) >> (is_wide ? 0 : 24); }

bool apic_has(ApicRegister set, uint32_t vector) {
    return registers && apic_read(set + vector / 32 * REGISTER_SPACING) >> vector % 32 & 1;
}

void apic_send(uint32_t id, uint32_t command) {
    __asm__ volatile("mfence; lfence" : : : "memory"); // In x2APIC mode, a command may overtake earlier stores.
    if (is_wide) {
        write_model_register(FIRST_WIDE_REGISTER + APIC_COMMAND / REGISTER_SPACING,
                             (uint64_t)id << 32 | command | ASSERTS);
        return;
    }
    while (apic_read(APIC_COMMAND) & IS_SENDING) __builtin_ia32_pause();
    apic_write(APIC_DESTINATION, id << 24);
    apic_write(APIC_COMMAND, command | ASSERTS);
}
