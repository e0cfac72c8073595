// Decides what a bad memory access in a managed thread means.
#pragma once

#include <stdint.h>

typedef struct FaultRegisters {
    uintptr_t rip, rsp, rbp;
} FaultRegisters;

// Ends the program, or changes the registers so that they throw a NullReferenceException when the thread goes on.
// It runs on another stack than the one that faulted, with r15 set.
void handle_fault(FaultRegisters *registers, uintptr_t address);
