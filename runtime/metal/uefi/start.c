// Starts as a UEFI application, and keeps boot services alive until the program leaves them.
#include "abi/pointer-chain.h"
#include "runtime/console.h"
#include "runtime/metal/boot.h"
#include "runtime/metal/devices/keyboard.h"
#include "runtime/metal/interrupts/lines.h"
#include "runtime/metal/kernel-thread.h"
#include "runtime/metal/memory/pages.h"
#include "runtime/metal/uefi/calls.h"
#include "runtime/metal/uefi/files.h"

#include <string.h>

enum {
    LEAST_ADDRESS = 1 << 20,
    FIRMWARE_SHARE = 4,
    SHARE_BELOW_HEAP = 16,
    MOST_EXIT_ATTEMPTS = 4,
    MOST_SERIAL_PORTS = 16,
    ESCAPE_SCAN_CODE = 0x17
};

static const Guid loaded_image = {0x5b1b31a1, 0x9562, 0x11d2, {0x8e, 0x3f, 0x00, 0xa0, 0xc9, 0x69, 0x72, 0x3b}};
static const Guid shell_parameters = {0x752f3136, 0x4e16, 0x4fdc, {0xa2, 0x2a, 0xe5, 0xf4, 0x68, 0x12, 0xf4, 0xca}};
static const Guid graphics_output = {0x9042a9de, 0x23dc, 0x4a38, {0x96, 0xfb, 0x7a, 0xde, 0xd0, 0x80, 0x51, 0x6a}};
static const Guid acpi_roots[] = {{0x8868e871, 0xe4f1, 0x11d3, {0xbc, 0x22, 0x00, 0x80, 0xc7, 0x3c, 0x88, 0x81}},
                                  {0xeb9d2d30, 0x2d88, 0x11d3, {0x9a, 0x16, 0x00, 0x90, 0x27, 0x3f, 0xc1, 0x4d}}};
static const Guid serial_io = {0xbb25cf6f, 0xf1d4, 0x11d2, {0x9a, 0x0c, 0x00, 0x90, 0x27, 0x3f, 0xc1, 0xfd}};

typedef struct MemoryMap {
    uint64_t size, key, stride;
    _Alignas(8) uint8_t bytes[64 << 10];
} MemoryMap;

static void *image_handle;
static SystemTable *system_table;
static const LoadedImage *loaded;
static bool is_running;
static MemoryMap map;
static uint64_t next_heap_page, heap_pages_end;

_Noreturn UEFI_CALL void pencil_start(void *image, SystemTable *system);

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
    uint64_t largest_size = 0;
    read_memory_map();
    for (uint64_t offset = 0; offset < map.size; offset += map.stride) {
        const MemoryDescriptor *range = descriptor_at(offset);
        uint64_t start = range->start, count = range->page_count - range->page_count / FIRMWARE_SHARE;
        boot_add_region(start, range->page_count * PAGE_SIZE, kind_of(range->type));
        if (range->type != CONVENTIONAL_MEMORY || start < LEAST_ADDRESS ||
            system_table->boot_services->allocate_pages(ALLOCATE_AT_ADDRESS, LOADER_DATA, count, &start))
            continue;
        uint64_t size = count * PAGE_SIZE;
        pages_give(start, size);
        if (size < largest_size) continue;
        largest_size = size;
        next_heap_page = align_up(start + size / SHARE_BELOW_HEAP, LARGE_PAGE_SIZE);
        heap_pages_end = start + size;
    }
}

// The heap grows upwards through the largest range, so that an array is one stretch of memory for the firmware too.
uint64_t firmware_take_heap_page(void) {
    uint64_t page = 0;
    for (; !page && is_running && next_heap_page < heap_pages_end; next_heap_page += LARGE_PAGE_SIZE)
        page = pages_take_within(LARGE_PAGE_SIZE, next_heap_page, next_heap_page + LARGE_PAGE_SIZE);
    return page;
}

static bool is_continuation(uint16_t unit) { return unit >= 0x80 && unit < 0xc0; }

// A boot entry's options may be any bytes. Text ends with a NUL.
static void read_command_line(void) {
    const BootServices *services = system_table->boot_services;
    if (!loaded->options) return;
    uint32_t length = loaded->options_size / 2;
    if (!length || loaded->options[length - 1]) return;
    uint8_t *next = (uint8_t *)boot.command_line;
    const uint8_t *end = next + sizeof boot.command_line - LONGEST_UTF8;
    bool is_byte = false; // OVMF makes a unit of each byte that QEMU gives it, though those are UTF-8.
    for (const uint16_t *unit = loaded->options; *unit && next < end; unit++) {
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
    system->boot_services->handle_protocol(image, &loaded_image, (void *)&loaded);
    boot.image_start = loaded->start;
    boot.image_end = loaded->start + loaded->size;
    read_command_line();
    take_serial_ports();
    find_screen();
    take_memory();
    disable_interrupts();
    remember_firmware();
    kernel_start();
}

void firmware_memory_is_mapped(void) {
    show_heap_to_firmware();
    read_files_beside(system_table->boot_services, loaded);
}

bool firmware_is_running(void) { return is_running; }

// The linker looks for this: see FIRMWARE_USE_SYMBOL.
__attribute__((noinline)) void keep_boot_services(void) { __asm__ volatile(""); }

int32_t firmware_read_key(void) {
    static const int16_t moves[] = {-1,      KEY_UP,     KEY_DOWN,   KEY_RIGHT,   KEY_LEFT,     KEY_HOME,
                                    KEY_END, KEY_INSERT, KEY_DELETE, KEY_PAGE_UP, KEY_PAGE_DOWN};
    static uint8_t bytes[LONGEST_UTF8], *next, *end;
    if (next != end) return *next++;
    keep_boot_services();
    Key key;
    KernelState kernel = enter_firmware();
    Status status = is_running && system_table->input ? system_table->input->read_key(system_table->input, &key) : 1;
    leave_firmware(&kernel);
    if (status) return -1;
    if (key.scan_code == ESCAPE_SCAN_CODE) return '\033';
    if (!key.character) return key.scan_code < sizeof moves / sizeof *moves ? moves[key.scan_code] : -1;
    end = encode_utf8(bytes, key.character);
    next = bytes + 1;
    return bytes[0];
}

// For Pencil.Metal.

const void *pencil_acpi_root(void) {
    for (const Guid *kind = acpi_roots; kind < acpi_roots + sizeof acpi_roots / sizeof *acpi_roots; kind++)
        for (size_t i = 0; i < system_table->configuration_count; i++)
            if (!memcmp(&system_table->configurations[i].kind, kind, sizeof *kind))
                return system_table->configurations[i].table;
    return NULL;
}

int32_t pencil_is_uefi(void) { return true; }
int32_t pencil_has_boot_services(void) { return is_running; }
void *pencil_uefi_image_handle(void) { return image_handle; }

void *pencil_uefi_system_table(void) {
    keep_boot_services();
    return system_table;
}

// It fails if the map has changed since it was read, as the firmware's own timers can make it.
static Status exit_boot_services(void) {
    KernelState kernel = enter_firmware();
    Status status = 1;
    for (int i = 0; status && i < MOST_EXIT_ATTEMPTS; i++) {
        status = read_memory_map();
        if (!status) status = system_table->boot_services->exit_boot_services(image_handle, map.key);
    }
    leave_firmware(&kernel);
    if (status) return status;
    is_running = false;
    lines_start();
    for (uint64_t offset = 0; offset < map.size; offset += map.stride) {
        const MemoryDescriptor *range = descriptor_at(offset);
        bool is_free = range->type == CONVENTIONAL_MEMORY || range->type == BOOT_SERVICES_CODE ||
                       range->type == BOOT_SERVICES_DATA;
        if (is_free && range->start >= LEAST_ADDRESS) pages_give(range->start, range->page_count * PAGE_SIZE);
    }
    if (is_preemptive) scheduling->own_machine();
    return 0;
}

Status pencil_exit_boot_services(void) {
    bool were_enabled = disable_interrupts();
    Status status = is_running ? exit_boot_services() : 0;
    restore_interrupts(were_enabled);
    return status;
}
