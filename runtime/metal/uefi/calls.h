// Calls of the firmware.
//
// The kernel runs on its own page tables and interrupt table from the start. While boot services last, each call puts
// the firmware's back, so that is the only time when its drivers and timers run.
#pragma once

#include "runtime/metal/processor/instructions.h"
#include "runtime/metal/uefi/tables.h"

typedef struct KernelState {
    TablePointer gates;
    uint64_t pages;
} KernelState;

// The first is called before the kernel has its own tables, and the second after.
void remember_firmware(void);
void show_heap_to_firmware(void);
// One thread at a time is between these two, and it is not preempted.
KernelState enter_firmware(void);
void leave_firmware(const KernelState *kernel);
