#include "runtime/exceptions/faults.h"

#include "runtime/exceptions/traces.h"
#include "runtime/exceptions/transfers.h"
#include "runtime/thread.h"

// How far below the stack pointer a probe may reach.
enum { PROBE_REACH = 64 << 10 };

static void push(FaultRegisters *registers, uintptr_t value) {
    registers->rsp -= sizeof value;
    *(uintptr_t *)registers->rsp = value;
}

bool is_stack_overflow(const FaultRegisters *registers, uintptr_t address) {
    return address + PROBE_REACH >= registers->rsp && address < current_thread()->stack_base;
}

void write_fault_trace(const FaultRegisters *registers) {
    // Native code may have taken rbp for something else.
    bool has_chain = registers->rbp >= registers->rsp && registers->rbp < current_thread()->stack_base;
    write_fatal_trace(registers->rip + 1, has_chain ? (const Frame *)registers->rbp : NULL);
}

bool redirect_null_fault(FaultRegisters *registers, uintptr_t address) {
    const FunctionEntry *function = function_at(registers->rip);
    bool is_call_of_null = registers->rip < NULL_PAGE_SIZE;
    if (!is_call_of_null && (!function || address >= NULL_PAGE_SIZE)) return false;

    if (function) {
        const CodeSites *sites = relative_target(&function->sites);
        if (sites && sites->is_frameless) {
            push(registers, registers->rbp);
            registers->rbp = registers->rsp;
        }
        push(registers, registers->rip + 1); // A return address is looked up less one.
    }
    registers->rip = (uintptr_t)null_fault_entry;
    return true;
}
