// Starts as a UEFI application, and keeps boot services alive until the program leaves them.
//
// The kernel runs on its own page tables and interrupt table from the start, with interrupts disabled. Each call of the
// firmware puts the firmware's back, so that is the only time when its drivers and timers run.
#include "abi/pointer-chain.h"
#include "runtime/console.h"
#include "runtime/metal/boot.h"
#include "runtime/metal/devices/keyboard.h"
#include "runtime/metal/interrupts.h"
#include "runtime/metal/memory/pages.h"
#include "runtime/metal/memory/paging.h"
#include "runtime/metal/uefi/tables.h"

#include <string.h>

enum {
    LEAST_ADDRESS = 1 << 20,
    FIRMWARE_SHARE = 4,
    ARGUMENT_COUNT = 10,
    MOST_EXIT_ATTEMPTS = 4,
    MOST_SERIAL_PORTS = 16,
    ESCAPE_SCAN_CODE = 0x17
};

static const Guid loaded_image = {0x5b1b31a1, 0x9562, 0x11d2, {0x8e, 0x3f, 0x00, 0xa0, 0xc9, 0x69, 0x72, 0x3b}};
static const Guid shell_parameters = {0x752f3136, 0x4e16, 0x4fdc, {0xa2, 0x2a, 0xe5, 0xf4, 0x68, 0x12, 0xf4, 0xca}};
static const Guid graphics_output = {0x9042a9de, 0x23dc, 0x4a38, {0x96, 0xfb, 0x7a, 0xde, 0xd0, 0x80, 0x51, 0x6a}};
static const Guid serial_io = {0xbb25cf6f, 0xf1d4, 0x11d2, {0x9a, 0x0c, 0x00, 0x90, 0x27, 0x3f, 0xc1, 0xfd}};

typedef struct MemoryMap {
    uint64_t size, key, stride;
    _Alignas(8) uint8_t bytes[64 << 10];
} MemoryMap;

static void *image_handle;
static SystemTable *system_table;
static bool is_running;
static MemoryMap map;
static TablePointer firmware_gates;
// The firmware's top page table, with the heap added so that it can be handed managed memory.
static uint64_t *firmware_pages;

_Noreturn UEFI_CALL void pencil_start(void *image, SystemTable *system);

typedef struct KernelState {
    TablePointer gates;
    uint64_t pages;
    bool takes_interrupts;
} KernelState;

static KernelState enter_firmware(void) {
    KernelState kernel = {.pages = read_cr3(), .takes_interrupts = disable_interrupts()};
    __asm__ volatile("sidt %0" : "=m"(kernel.gates));
    if (!is_running) return kernel;
    write_cr3((uintptr_t)firmware_pages);
    __asm__ volatile("lidt %0; sti" : : "m"(firmware_gates) : "memory");
    return kernel;
}

static void leave_firmware(const KernelState *kernel) {
    __asm__ volatile("cli; lidt %0" : : "m"(kernel->gates) : "memory");
    write_cr3(kernel->pages);
    restore_interrupts(kernel->takes_interrupts);
}

static Status read_memory_map(void) {
    uint32_t version;
    map.size = sizeof map.bytes;
    Status status = system_table->boot_services->get_memory_map(&map.size, map.bytes, &map.key, &map.stride, &version);
    if (status) map.size = 0;
    return status;
}

static const MemoryDescriptor *descriptor_at(uint64_t offset) { return (const MemoryDescriptor *)(map.bytes + offset); }

static MemoryKind kind_of(uint32_t type) {
    if ((type >= LOADER_CODE && type <= BOOT_SERVICES_DATA) || type == CONVENTIONAL_MEMORY) return MEMORY_USABLE;
    if (type == ACPI_RECLAIM_MEMORY) return MEMORY_ACPI_TABLES;
    if (type == ACPI_NONVOLATILE_MEMORY) return MEMORY_ACPI_STORAGE;
    return type == UNUSABLE_MEMORY ? MEMORY_BAD : MEMORY_RESERVED;
}

// The firmware keeps a share of each free range for as long as it runs.
static void take_memory(void) {
    read_memory_map();
    for (uint64_t offset = 0; offset < map.size; offset += map.stride) {
        const MemoryDescriptor *range = descriptor_at(offset);
        uint64_t start = range->start, count = range->page_count - range->page_count / FIRMWARE_SHARE;
        boot_add_region(start, range->page_count * PAGE_SIZE, kind_of(range->type));
        if (range->type == CONVENTIONAL_MEMORY && start >= LEAST_ADDRESS &&
            !system_table->boot_services->allocate_pages(ALLOCATE_AT_ADDRESS, LOADER_DATA, count, &start))
            pages_give(start, count * PAGE_SIZE);
    }
}

static bool is_continuation(uint16_t unit) { return unit >= 0x80 && unit < 0xc0; }

// A boot entry's options may be any bytes. Text ends with a NUL.
static void read_command_line(void) {
    const BootServices *services = system_table->boot_services;
    const LoadedImage *image;
    if (services->handle_protocol(image_handle, &loaded_image, (void *)&image) || !image->options) return;
    uint32_t length = image->options_size / 2;
    if (!length || image->options[length - 1]) return;
    uint8_t *next = (uint8_t *)boot.command_line;
    const uint8_t *end = next + sizeof boot.command_line - LONGEST_UTF8;
    bool is_byte = false; // OVMF makes a unit of each byte that QEMU gives it, though those are UTF-8.
    for (const uint16_t *unit = image->options; *unit && next < end; unit++) {
        is_byte = is_continuation(*unit) ? is_byte : *unit >= 0xc2 && *unit <= 0xf4 && is_continuation(unit[1]);
        if (is_byte)
            *next++ = (uint8_t)*unit;
        else
            next = encode_utf8(next, *unit);
    }
    void *unused;
    if (!services->handle_protocol(image_handle, &shell_parameters, (void *)&unused)) boot_drop_kernel_name();
}

// The firmware's terminal would otherwise take the input, and drop much of it.
static void take_serial_ports(void) {
    const BootServices *services = system_table->boot_services;
    void *handles[MOST_SERIAL_PORTS];
    uint64_t size = sizeof handles;
    if (services->locate_handle(LOCATE_BY_PROTOCOL, &serial_io, NULL, &size, handles)) return;
    for (size_t i = 0; i < size / sizeof *handles; i++) services->disconnect_controller(handles[i], NULL, NULL);
}

static void find_screen(void) {
    const BootServices *services = system_table->boot_services;
    const GraphicsOutput *graphics;
    if (services->locate_protocol(&graphics_output, NULL, (void *)&graphics)) return;
    __typeof__(graphics->mode->information) mode = graphics->mode->information;
    if (mode->format > BLUE_LOW_PIXELS) return;
    boot.framebuffer =
        (Framebuffer){graphics->mode->pixels, mode->width, mode->height, mode->stride, mode->format == RED_LOW_PIXELS};
}

UEFI_CALL void pencil_start(void *image, SystemTable *system) {
    pencil_relocate();
    image_handle = image;
    system_table = system;
    is_running = true;
    system->boot_services->set_watchdog_timer(0, 0, 0, NULL);
    read_command_line();
    take_serial_ports();
    find_screen();
    take_memory();
    disable_interrupts();
    __asm__ volatile("sidt %0" : "=m"(firmware_gates));
    firmware_pages = (uint64_t *)pages_take(PAGE_SIZE, PAGE_SIZE, PREFER_LOW);
    if (firmware_pages) memcpy(firmware_pages, (const void *)align_down(read_cr3(), PAGE_SIZE), PAGE_SIZE);
    kernel_start();
}

void firmware_memory_is_mapped(void) {
    firmware_pages[HEAP_WINDOW / HEAP_WINDOW_SIZE] = ((const uint64_t *)read_cr3())[HEAP_WINDOW / HEAP_WINDOW_SIZE];
}

bool firmware_is_running(void) { return is_running; }

int32_t firmware_read_key(void) {
    static const int16_t moves[] = {-1,      KEY_UP,     KEY_DOWN,   KEY_RIGHT,   KEY_LEFT,     KEY_HOME,
                                    KEY_END, KEY_INSERT, KEY_DELETE, KEY_PAGE_UP, KEY_PAGE_DOWN};
    static uint8_t bytes[LONGEST_UTF8], *next, *end;
    if (next != end) return *next++;
    if (!system_table->input) return -1;
    Key key;
    KernelState kernel = enter_firmware();
    Status status = system_table->input->read_key(system_table->input, &key);
    leave_firmware(&kernel);
    if (status) return -1;
    if (key.scan_code == ESCAPE_SCAN_CODE) return '\033';
    if (!key.character) return key.scan_code < sizeof moves / sizeof *moves ? moves[key.scan_code] : -1;
    end = encode_utf8(bytes, key.character);
    next = bytes + 1;
    return bytes[0];
}

// For Pencil.Metal.

int32_t pencil_has_boot_services(void) { return is_running; }
void *pencil_uefi_system_table(void) { return system_table; }
void *pencil_uefi_image_handle(void) { return image_handle; }

// The caller owns the stack, so a function ignores the arguments that it does not take.
Status pencil_call_uefi(Status(UEFI_CALL *function)(uint64_t, ...), const uint64_t a[ARGUMENT_COUNT]) {
    KernelState kernel = enter_firmware();
    Status status = function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9]);
    leave_firmware(&kernel);
    return status;
}

// It fails if the map has changed since it was read, as the firmware's own timers can make it.
Status pencil_exit_boot_services(void) {
    if (!is_running) return 0;
    KernelState kernel = enter_firmware();
    Status status = 1;
    for (int i = 0; status && i < MOST_EXIT_ATTEMPTS; i++) {
        status = read_memory_map();
        if (!status) status = system_table->boot_services->exit_boot_services(image_handle, map.key);
    }
    leave_firmware(&kernel);
    if (status) return status;
    is_running = false;
    interrupts_take_devices();
    for (uint64_t offset = 0; offset < map.size; offset += map.stride) {
        const MemoryDescriptor *range = descriptor_at(offset);
        bool is_free = range->type == CONVENTIONAL_MEMORY || range->type == BOOT_SERVICES_CODE ||
                       range->type == BOOT_SERVICES_DATA;
        if (is_free && range->start >= LEAST_ADDRESS) pages_give(range->start, range->page_count * PAGE_SIZE);
    }
    return 0;
}
