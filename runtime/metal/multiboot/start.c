// Reads what a Multiboot loader has left. See the Multiboot Specification 0.6.96, 3.3.
#include "abi/multiboot.h"
#include "abi/pointer-chain.h"
#include "runtime/metal/boot.h"
#include "runtime/metal/memory/pages.h"

#include <string.h>

#define FIRST_UNMAPPED (UINT64_C(4) << 30)

enum {
    HAS_MEMORY_SIZE = 1 << 0,
    HAS_COMMAND_LINE = 1 << 2,
    HAS_MEMORY_MAP = 1 << 6,
    HAS_LOADER_NAME = 1 << 9,
    HAS_FRAMEBUFFER = 1 << 12,
    DIRECT_COLOR = 1,
    TEXT_MODE = 2,
};

typedef struct Information {
    uint32_t flags, lower_kilobytes, upper_kilobytes, boot_device, command_line, modules[2], symbols[4];
    uint32_t memory_map_size, memory_map, drives[2], configuration, loader_name, power_management, video[4];
    uint64_t framebuffer;
    uint32_t pitch, width, height;
    uint8_t depth, framebuffer_type;
    // GRUB, like the specification's own header file, aligns this to four bytes.
    _Alignas(4) uint8_t red_shift;
} Information;

typedef struct __attribute__((packed)) MapEntry {
    uint32_t size_of_rest;
    uint64_t start, size;
    uint32_t kind;
} MapEntry;

_Noreturn void multiboot_main(const Information *information);

static void read_memory_map(const Information *information) {
    if (!(information->flags & HAS_MEMORY_MAP)) {
        if (information->flags & HAS_MEMORY_SIZE)
            boot_add_region(MULTIBOOT_LOAD_ADDRESS, information->upper_kilobytes * UINT64_C(1024), MEMORY_USABLE);
        return;
    }
    for (uintptr_t offset = 0; offset < information->memory_map_size;) {
        const MapEntry *entry = (const MapEntry *)(information->memory_map + offset);
        boot_add_region(entry->start, entry->size,
                        entry->kind && entry->kind <= MEMORY_BAD ? entry->kind : MEMORY_RESERVED);
        offset += sizeof entry->size_of_rest + entry->size_of_rest;
    }
}

// GRUB 2 alone leaves the kernel's name out.
static void read_command_line(const Information *information) {
    if (!(information->flags & HAS_COMMAND_LINE)) return;
    const char *line = (const char *)(uintptr_t)information->command_line;
    for (size_t i = 0; line[i] && i + 1 < sizeof boot.command_line; i++) boot.command_line[i] = line[i];
    if (!(information->flags & HAS_LOADER_NAME) ||
        memcmp((const char *)(uintptr_t)information->loader_name, "GRUB", 4) != 0)
        boot_drop_kernel_name();
}

static void read_screen(const Information *information) {
    boot.has_text_mode = !(information->flags & HAS_FRAMEBUFFER) || information->framebuffer_type == TEXT_MODE;
    if (boot.has_text_mode || information->framebuffer_type != DIRECT_COLOR || information->depth != 32) return;
    boot.framebuffer = (Framebuffer){(uint32_t *)information->framebuffer, information->width, information->height,
                                     information->pitch / 4, information->red_shift == 0};
}

static void give_pages_between(uint64_t least, uint64_t most) {
    for (const MemoryRegion *region = boot.regions; region < boot.regions + boot.region_count; region++) {
        uint64_t start = align_up(region->start > least ? region->start : least, PAGE_SIZE);
        uint64_t end = align_down(region->start + region->size < most ? region->start + region->size : most, PAGE_SIZE);
        if (region->kind == MEMORY_USABLE && start < end) pages_give(start, end - start);
    }
}

void multiboot_main(const Information *information) {
    pencil_relocate();
    read_memory_map(information);
    read_command_line(information);
    read_screen(information);
    const MultibootHeader *header = (const MultibootHeader *)(MULTIBOOT_LOAD_ADDRESS + MULTIBOOT_HEADER_OFFSET);
    give_pages_between(header->zeros_end, FIRST_UNMAPPED);
    kernel_start();
}

void firmware_memory_is_mapped(void) { give_pages_between(FIRST_UNMAPPED, UINT64_MAX); }

// There is no UEFI to call.

bool firmware_is_running(void) { return false; }
int32_t firmware_read_key(void) { return -1; }
int32_t pencil_has_boot_services(void) { return false; }
uint64_t pencil_exit_boot_services(void) { return 0; }
void *pencil_uefi_system_table(void) { return NULL; }
void *pencil_uefi_image_handle(void) { return NULL; }

uint64_t pencil_call_uefi(const void *function, const uint64_t *arguments) {
    (void)function, (void)arguments;
    return UINT64_C(1) << 63 | 3; // EFI_UNSUPPORTED
}
