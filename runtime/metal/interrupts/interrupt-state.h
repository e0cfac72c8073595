// What the processor and vectors.S save at an interrupt.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    UNMASKABLE_INTERRUPT = 2,
    BREAKPOINT = 3,
    DOUBLE_FAULT = 8,
    GENERAL_PROTECTION = 13,
    PAGE_FAULT = 14,
    MACHINE_CHECK = 18,
    FIRST_DEVICE_VECTOR = 32,
    KEYBOARD_VECTOR = 33,
    SERIAL_VECTOR = 36,
    VECTOR_COUNT = 256,
    SYSTEM_CALL = VECTOR_COUNT,
};

// The mirror of Registers in Pencil.Metal.
typedef struct InterruptFrame {
    uint64_t address; // Of the latest page fault.
    uint64_t rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15;
    uint64_t vector, error_code;
    uint64_t rip, cs, rflags, rsp, ss;
} InterruptFrame;

typedef struct InterruptState {
    _Alignas(64) uint8_t floating_point[832]; // x87 and SSE, a header, and AVX.
    uint64_t padding;
    InterruptFrame frame;
} InterruptState;

_Static_assert(sizeof(InterruptState) == 1024, "vectors.S and UserContext in Pencil.Metal know the layout");

static inline bool is_from_user(const InterruptFrame *frame) { return frame->cs & 3; }
