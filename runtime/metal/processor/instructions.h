// The privileged instructions that the runtime needs. See Intel's Software Developer's Manual, volume 3.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PAGE_SIZE = 4096, LARGE_PAGE_SIZE = 2 << 20, INTERRUPT_FLAG = 1 << 9 };

#define EXTENDED_FEATURES_REGISTER UINT32_C(0xc0000080)
#define FS_BASE_REGISTER UINT32_C(0xc0000100)

enum { ENABLES_NO_EXECUTE = 1 << 11 }; // Of the extended features.

// The operand of lgdt and lidt.
typedef struct __attribute__((packed)) TablePointer {
    uint16_t limit;
    void *base;
} TablePointer;

static inline uint64_t align_down(uint64_t value, uint64_t unit) { return value & ~(unit - 1); }
static inline uint64_t align_up(uint64_t value, uint64_t unit) { return align_down(value + unit - 1, unit); }

#define PORT_ACCESS(bits)                                                      \
    static inline uint##bits##_t port_read##bits(uint16_t port) {              \
        uint##bits##_t value;                                                  \
        __asm__ volatile("in %1, %0" : "=a"(value) : "Nd"(port));              \
        return value;                                                          \
    }                                                                          \
    static inline void port_write##bits(uint16_t port, uint##bits##_t value) { \
        __asm__ volatile("out %0, %1" : : "a"(value), "Nd"(port));             \
    }
PORT_ACCESS(8)
PORT_ACCESS(16)
PORT_ACCESS(32)

#define CONTROL_REGISTER(name)                                 \
    static inline uint64_t read_##name(void) {                 \
        uint64_t value;                                        \
        __asm__ volatile("mov %%" #name ", %0" : "=r"(value)); \
        return value;                                          \
    }                                                          \
    static inline void write_##name(uint64_t value) { __asm__ volatile("mov %0, %%" #name : : "r"(value) : "memory"); }
CONTROL_REGISTER(cr0)
CONTROL_REGISTER(cr2)
CONTROL_REGISTER(cr3)
CONTROL_REGISTER(cr4)

static inline uint64_t read_model_register(uint32_t number) {
    uint32_t low, high;
    __asm__ volatile("rdmsr" : "=a"(low), "=d"(high) : "c"(number));
    return (uint64_t)high << 32 | low;
}

static inline void write_model_register(uint32_t number, uint64_t value) {
    __asm__ volatile("wrmsr" : : "c"(number), "a"((uint32_t)value), "d"((uint32_t)(value >> 32)) : "memory");
}

// Gives whether they were enabled.
static inline bool disable_interrupts(void) {
    uint64_t flags;
    __asm__ volatile("pushfq; pop %0; cli" : "=r"(flags) : : "memory");
    return flags & INTERRUPT_FLAG;
}

static inline void restore_interrupts(bool were_enabled) {
    if (were_enabled) __asm__ volatile("sti" : : : "memory");
}

// No interrupt can come between the enabling and the sleep. They are disabled again afterwards.
static inline void sleep_until_interrupt(void) { __asm__ volatile("sti; hlt; cli" : : : "memory"); }

static inline _Noreturn void halt_for_ever(void) {
    for (;;) __asm__ volatile("cli; hlt");
}
