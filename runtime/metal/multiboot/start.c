// Reads what a Multiboot loader has left. See the Multiboot Specification 0.6.96, 3.3.
#include "abi/multiboot.h"
#include "abi/pointer-chain.h"
#include "runtime/metal/acpi.h"
#include "runtime/metal/boot.h"
#include "runtime/metal/memory/pages.h"

#include <string.h>

#define FIRST_UNMAPPED (UINT64_C(4) << 30)

enum {
    HAS_MEMORY_SIZE = 1 << 0,
    HAS_COMMAND_LINE = 1 << 2,
    HAS_MODULES = 1 << 3,
    HAS_MEMORY_MAP = 1 << 6,
    HAS_LOADER_NAME = 1 << 9,
    HAS_FRAMEBUFFER = 1 << 12,
    DIRECT_COLOR = 1,
    TEXT_MODE = 2,
};

typedef struct Information {
    uint32_t flags, lower_kilobytes, upper_kilobytes, boot_device, command_line, module_count, modules, symbols[4];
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

typedef struct ModuleEntry {
    uint32_t start, end, text, reserved;
} ModuleEntry;

typedef struct Range {
    uint64_t start, end;
} Range;

// These stay where the loader has put them.
static const ModuleEntry *modules;
static uint32_t module_count;
static bool gives_paths; // Each text starts with the path of its file. GRUB 2 alone leaves that out.
static uintptr_t bios_data;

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

static void read_command_line(const Information *information) {
    if (!(information->flags & HAS_COMMAND_LINE)) return;
    const char *line = (const char *)(uintptr_t)information->command_line;
    for (size_t i = 0; line[i] && i + 1 < sizeof boot.command_line; i++) boot.command_line[i] = line[i];
    if (gives_paths) boot_drop_kernel_name();
}

static void read_screen(const Information *information) {
    boot.has_text_mode = !(information->flags & HAS_FRAMEBUFFER) || information->framebuffer_type == TEXT_MODE;
    if (boot.has_text_mode || information->framebuffer_type != DIRECT_COLOR || information->depth != 32) return;
    boot.framebuffer = (Framebuffer){(uint32_t *)information->framebuffer, information->width, information->height,
                                     information->pitch / 4, information->red_shift == 0};
}

static const char *text_of(const ModuleEntry *module) { return module->text ? (char *)(uintptr_t)module->text : ""; }

// Makes `lowest` the pages of the bytes, if those end after `from` and start before it does.
static void keep_lowest(Range *lowest, uint64_t from, uintptr_t start, size_t size) {
    Range pages = {align_down(start, PAGE_SIZE), align_up(start + size, PAGE_SIZE)};
    if (size && pages.end > from && pages.start < lowest->start) *lowest = pages;
}

static void give_pages_around_modules(uint64_t start, uint64_t end) {
    while (start < end) {
        Range used = {end, end};
        keep_lowest(&used, start, (uintptr_t)modules, module_count * sizeof *modules);
        for (const ModuleEntry *module = modules; module != modules + module_count; module++) {
            keep_lowest(&used, start, module->start, module->end - module->start);
            keep_lowest(&used, start, module->text, strlen(text_of(module)) + 1);
        }
        if (used.start > start) pages_give(start, used.start - start);
        start = used.end;
    }
}

static void give_pages_between(uint64_t least, uint64_t most) {
    for (const MemoryRegion *region = boot.regions; region < boot.regions + boot.region_count; region++) {
        uint64_t start = align_up(region->start > least ? region->start : least, PAGE_SIZE);
        uint64_t end = align_down(region->start + region->size < most ? region->start + region->size : most, PAGE_SIZE);
        if (region->kind == MEMORY_USABLE) give_pages_around_modules(start, end);
    }
}

void multiboot_main(const Information *information) {
    pencil_relocate();
    gives_paths = !(information->flags & HAS_LOADER_NAME) ||
                  memcmp((const char *)(uintptr_t)information->loader_name, "GRUB", 4) != 0;
    modules = (const ModuleEntry *)(uintptr_t)information->modules;
    module_count = information->flags & HAS_MODULES ? information->module_count : 0;
    // The segment of the BIOS's extended data is in the page at zero, which will not be mapped.
    __asm__("movzwl 0x40e, %k0; shl $4, %k0" : "=r"(bios_data));
    read_memory_map(information);
    read_command_line(information);
    read_screen(information);
    const MultibootHeader *header = (const MultibootHeader *)(MULTIBOOT_LOAD_ADDRESS + MULTIBOOT_HEADER_OFFSET);
    boot.image_start = MULTIBOOT_LOAD_ADDRESS;
    boot.image_end = header->zeros_end;
    give_pages_between(header->zeros_end, FIRST_UNMAPPED);
    kernel_start();
}

void firmware_memory_is_mapped(void) { give_pages_between(FIRST_UNMAPPED, UINT64_MAX); }

// A module is named by what follows its path, or else by its file.
int32_t pencil_boot_module(uint32_t index, Module *module) {
    if (index >= module_count) return false;
    const char *text = text_of(modules + index), *name = gives_paths ? after_first_word(text) : text;
    if (!*name)
        for (name = text; *text; text++)
            if (*text == '/') name = text + 1;
    *module = (Module){modules[index].start, modules[index].end - modules[index].start, name};
    return true;
}

static const void *search_for_acpi(uintptr_t start, size_t size) {
    enum { ALIGNMENT = 16, SUMMED_SIZE = 20 };
    for (const char *next = (const char *)start; next < (const char *)start + size; next += ALIGNMENT)
        if (!memcmp(next, "RSD PTR ", 8) && acpi_has_right_sum(next, SUMMED_SIZE)) return next;
    return NULL;
}

// See the ACPI Specification 6.5, 5.2.5.1.
const void *pencil_acpi_root(void) {
    const void *root = bios_data >= PAGE_SIZE ? search_for_acpi(bios_data, 1 << 10) : NULL;
    return root ? root : search_for_acpi(0xe0000, 128 << 10);
}

// There is no UEFI to call.

bool firmware_is_running(void) { return false; }
int32_t firmware_read_key(void) { return -1; }
uint64_t firmware_take_heap_page(void) { return 0; }
int32_t pencil_is_uefi(void) { return false; }
int32_t pencil_has_boot_services(void) { return false; }
uint64_t pencil_exit_boot_services(void) { return 0; }
void *pencil_uefi_system_table(void) { return NULL; }
void *pencil_uefi_image_handle(void) { return NULL; }

uint64_t pencil_call_uefi(const void *function, const uint64_t *arguments) {
    (void)function, (void)arguments;
    return UINT64_C(1) << 63 | 3; // EFI_UNSUPPORTED
}
