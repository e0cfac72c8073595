#include "runtime/metal/interrupts/processor-faults.h"

#include "runtime/exceptions/faults.h"
#include "runtime/exceptions/traces.h"
#include "runtime/metal/devices/kernel-console.h"
#include "runtime/metal/memory/stacks.h"
#include "runtime/platform.h"

#include <string.h>

// By vector, each with a NUL at its end.
static const char fault_names[] = "Divide error\0Debug trap\0Non-maskable interrupt\0Breakpoint\0\0\0Invalid opcode\0"
                                  "Device not available\0Double fault\0\0Invalid task state\0Segment not present\0"
                                  "Stack-segment fault\0General protection fault\0Page fault\0\0"
                                  "Floating-point error\0Alignment check\0Machine check\0SIMD floating-point error";

// In the order of the InterruptFrame.
static const char register_names[][4] = {"rax", "rbx", "rcx", "rdx", "rsi", "rdi", "rbp", " r8",
                                         " r9", "r10", "r11", "r12", "r13", "r14", "r15"};

static bool is_reporting;

static void write_hex(const char *before, uint64_t value, int least_digits) {
    char digits[17] = "";
    char *first = digits + sizeof digits - 1;
    for (; value || least_digits > 0; value /= 16, least_digits--) *--first = "0123456789abcdef"[value % 16];
    write_error(before);
    write_error(first);
}

static void write_registers(const InterruptFrame *frame) {
    write_hex("  rip=", frame->rip, 16);
    write_hex("  rsp=", frame->rsp, 16);
    write_hex("  rflags=", frame->rflags, 8);
    for (size_t i = 0; i < sizeof register_names / sizeof *register_names; i++) {
        write_error(i % 3 ? "  " : "\n  ");
        write_error(register_names[i]);
        write_hex("=", ((const uint64_t *)frame)[offsetof(InterruptFrame, rax) / sizeof(uint64_t) + i], 16);
    }
    write_error("\n");
}

static const char *name_of(uint64_t vector) {
    const char *name = fault_names, *end = fault_names + sizeof fault_names;
    for (; vector && name < end; vector--) name += strlen(name) + 1;
    return name < end && *name ? name : "Unexpected interrupt";
}

// An interrupt's state can meet the guard too, as it moves to the thread's stack.
static bool has_overflowed(const FaultRegisters *registers, uintptr_t address) {
    const Thread *thread = current_thread();
    return thread && (thread->stack_limit - 1 - address < STACK_GUARD_SIZE ||
                      (is_stack_overflow(registers, address) && address < registers->rsp + PAGE_SIZE));
}

static void report(void *context) {
    const InterruptFrame *frame = context;
    FaultRegisters registers = {frame->rip, frame->rsp, frame->rbp};
    bool is_overflow = frame->vector == PAGE_FAULT && has_overflowed(&registers, frame->address);
    write_error(is_overflow ? "Stack overflow" : name_of(frame->vector));
    if (frame->vector == PAGE_FAULT) write_hex(" at 0x", frame->address, 1);
    write_hex(" (vector 0x", frame->vector, 1);
    write_hex(", error code 0x", frame->error_code, 1);
    write_error(").\n");
    write_registers(frame);
    if (current_thread() && !is_from_user(frame)) write_fault_trace(&registers);
    platform_abort();
}

void handle_processor_fault(InterruptFrame *frame) {
    Thread *thread = this_core()->running;
    FaultRegisters registers = {frame->rip, frame->rsp, frame->rbp};
    if (frame->vector != PAGE_FAULT || !thread || is_reporting || !redirect_null_fault(&registers, frame->address)) {
        lock_acquire(&console_lock);
        if (is_reporting) platform_abort(); // The stack is too broken to walk.
        is_reporting = true;
        thread_enter(thread, report, frame);
    }
    frame->rip = registers.rip;
    frame->rsp = registers.rsp;
    frame->rbp = registers.rbp;
}
