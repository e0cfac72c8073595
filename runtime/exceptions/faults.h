// Decides what a bad memory access in a managed thread means.
// These run on another stack than the one that faulted.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct FaultRegisters {
    uintptr_t rip, rsp, rbp;
} FaultRegisters;

// If managed code followed a null pointer, this changes the registers so that they throw a NullReferenceException
// when the thread goes on.
bool redirect_null_fault(FaultRegisters *registers, uintptr_t address);
// The next two read the thread's state, so r15 must be set.
bool is_stack_overflow(const FaultRegisters *registers, uintptr_t address);
void write_fault_trace(const FaultRegisters *registers);
