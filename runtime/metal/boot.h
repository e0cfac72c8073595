// What a boot protocol tells the kernel, and does for it. multiboot/ and uefi/ each implement this.
#pragma once

#include "runtime/metal/devices/framebuffer.h"

enum { MOST_REGIONS = 512, LONGEST_COMMAND_LINE = 4096 };

// The mirror of MemoryKind in Pencil.Metal. The numbers are those of the ACPI specification, 15.1.
typedef enum MemoryKind {
    MEMORY_USABLE = 1,
    MEMORY_RESERVED,
    MEMORY_ACPI_TABLES,
    MEMORY_ACPI_STORAGE,
    MEMORY_BAD
} MemoryKind;

typedef struct MemoryRegion {
    uint64_t start, size;
    uint32_t kind;
} MemoryRegion;

typedef struct Boot {
    MemoryRegion regions[MOST_REGIONS];
    uint32_t region_count;
    char command_line[LONGEST_COMMAND_LINE]; // UTF-8, without the kernel's own name.
    Framebuffer framebuffer;
    bool has_text_mode;
} Boot;

extern Boot boot __attribute__((visibility("hidden")));

// Adds a region, or extends the last one if the new one continues it.
void boot_add_region(uint64_t start, uint64_t size, MemoryKind kind);
// Skips the first word and the spaces after it.
void boot_drop_kernel_name(void);
// The protocol calls this once it has filled `boot` and given some pages, with interrupts disabled.
_Noreturn void kernel_start(void);

// Called when all memory is mapped, for the protocol to give the pages that it could not reach before.
void firmware_memory_is_mapped(void);
// Whether UEFI's boot services still own the devices.
bool firmware_is_running(void);
// While boot services own the keyboard, this stands in for keyboard_poll.
int32_t firmware_read_key(void);
