#include "runtime/metal/processor-faults.h"

#include "runtime/collector/heap.h"
#include "runtime/exceptions/faults.h"
#include "runtime/exceptions/traces.h"
#include "runtime/platform.h"

static const char fault_names[][28] = {
    [0] = "Divide error",
    [1] = "Debug trap",
    [UNMASKABLE_INTERRUPT] = "Non-maskable interrupt",
    [3] = "Breakpoint",
    [6] = "Invalid opcode",
    [7] = "Device not available",
    [DOUBLE_FAULT] = "Double fault",
    [10] = "Invalid task state",
    [11] = "Segment not present",
    [12] = "Stack-segment fault",
    [13] = "General protection fault",
    [PAGE_FAULT] = "Page fault",
    [16] = "x87 floating-point error",
    [17] = "Alignment check",
    [18] = "Machine check",
    [19] = "SIMD floating-point error",
};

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
        write_hex("=", ((const uint64_t *)frame)[i], 16);
    }
    write_error("\n");
}

static void report(void *context) {
    const InterruptFrame *frame = context;
    FaultRegisters registers = {frame->rip, frame->rsp, frame->rbp};
    bool has_name = frame->vector < sizeof fault_names / sizeof *fault_names && fault_names[frame->vector][0];
    if (frame->vector == PAGE_FAULT && heap.threads && is_stack_overflow(&registers, read_cr2()))
        write_error("Stack overflow");
    else
        write_error(has_name ? fault_names[frame->vector] : "Unexpected interrupt");
    if (frame->vector == PAGE_FAULT) write_hex(" at 0x", read_cr2(), 1);
    write_hex(" (vector 0x", frame->vector, 1);
    write_hex(", error code 0x", frame->error_code, 1);
    write_error(").\n");
    write_registers(frame);
    if (heap.threads) write_fault_trace(&registers);
    platform_abort();
}

void handle_processor_fault(InterruptFrame *frame) {
    if (is_reporting) platform_abort(); // The stack is too broken to walk.
    FaultRegisters registers = {frame->rip, frame->rsp, frame->rbp};
    if (frame->vector != PAGE_FAULT || !heap.threads || !redirect_null_fault(&registers, read_cr2())) {
        is_reporting = true;
        thread_enter(heap.threads, report, frame);
    }
    frame->rip = registers.rip;
    frame->rsp = registers.rsp;
    frame->rbp = registers.rbp;
}
