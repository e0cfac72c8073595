// The descriptor tables, the interrupt controller, and the handlers that the program sets.
#pragma once

#include "runtime/metal/instructions.h"

enum { FIRST_DEVICE_VECTOR = 32, KEYBOARD_VECTOR = 33, SERIAL_VECTOR = 36, VECTOR_COUNT = 256 };

// What vectors.S and the processor have pushed.
typedef struct InterruptFrame {
    uint64_t rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15;
    uint64_t vector, error_code;
    uint64_t rip, cs, rflags, rsp, ss;
} InterruptFrame;

// From here on, a fault is reported.
void interrupts_start(bool has_avx);
// Moves the devices' lines to their vectors, and masks them. The firmware must have ended.
void interrupts_take_devices(void);
bool interrupts_has_handler(uint8_t vector);
// vectors.S calls this. Changes to the frame take effect on return.
void handle_interrupt(InterruptFrame *frame);
