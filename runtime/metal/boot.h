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

// The mirror of BootModule.Layout in Pencil.Metal.
typedef struct Module {
    uint64_t start, size;
    const char *name; // UTF-8.
} Module;

typedef struct Boot {
    uint64_t image_start, image_end; // Of the kernel itself.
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
const char *after_first_word(const char *line);
void boot_drop_kernel_name(void);
// The protocol calls this once it has filled `boot` and given some pages, with interrupts disabled.
_Noreturn void kernel_start(void);
_Noreturn void run_out_of_memory(void);

// Called when all memory is mapped, for the protocol to give the pages that it could not reach before.
void firmware_memory_is_mapped(void);
// Whether UEFI's boot services still own the devices.
bool firmware_is_running(void);
// While boot services own the keyboard, this stands in for keyboard_poll.
int32_t firmware_read_key(void);
// The next large page for the heap, if the firmware cares where that lies. Else zero.
uint64_t firmware_take_heap_page(void);
// Ends boot services. Gives zero, or the firmware's reason for refusing.
uint64_t pencil_exit_boot_services(void);
// ACPI's root pointer, or null.
const void *pencil_acpi_root(void);
// Returns false past the last.
int32_t pencil_boot_module(uint32_t index, Module *module);
