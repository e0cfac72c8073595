// Boots a kernel in QEMU, with its serial port on pencil's standard input and output.
//
// Two environment variables change the machine. PENCIL_QEMU_FLAGS has more arguments for QEMU, parted by spaces, and
// PENCIL_GDB_PORT replaces the debugger's port, 1234.
#pragma once

#include "abi/image.h"
#include "abi/platform.h"
#include "base/diagnostics.h"

typedef struct BootRequest {
    const char *image; // The path of what pencil has built for `platform`. It must last until the kernel ends.
    Platform platform;
    CpuLevel cpu_level;
    StringList arguments;            // For Main.
    StringList modules, disks;       // Their paths.
    uint32_t core_count;             // Zero leaves it to QEMU.
    uint32_t host_port, kernel_port; // The first is forwarded to the second. Zero means no network.
    bool waits_for_debugger;         // Says on standard error how to connect, and starts only once gdb says so.
} BootRequest;

// Waits until the kernel ends, and returns its exit code. If QEMU cannot start, or ends without such a code, it
// reports an error and returns 1.
int boot_in_qemu(const BootRequest *request, Diagnostics *diagnostics);
