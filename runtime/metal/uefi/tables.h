// The parts of UEFI's tables that the kernel uses. See the UEFI Specification 2.10, chapters 4, 7, 9, 10, 12 and 13.
#pragma once

#include <stdint.h>

#define UEFI_CALL __attribute__((ms_abi))

typedef uint64_t Status; // Zero for success.

typedef struct Guid {
    uint32_t a;
    uint16_t b, c;
    uint8_t d[8];
} Guid;

enum {
    ALLOCATE_AT_ADDRESS = 2,
    LOCATE_BY_PROTOCOL = 2,
    LOADER_CODE = 1,
    LOADER_DATA,
    BOOT_SERVICES_CODE,
    BOOT_SERVICES_DATA,
    CONVENTIONAL_MEMORY = 7,
    UNUSABLE_MEMORY,
    ACPI_RECLAIM_MEMORY,
    ACPI_NONVOLATILE_MEMORY,
};

typedef struct MemoryDescriptor {
    uint32_t type;
    uint64_t start, virtual_start, page_count, attributes;
} MemoryDescriptor;

typedef struct BootServices {
    uint8_t header[24];
    void *raise_priority, *restore_priority;
    Status(UEFI_CALL *allocate_pages)(uint32_t how, uint32_t type, uint64_t count, uint64_t *start);
    void *free_pages;
    Status(UEFI_CALL *get_memory_map)(uint64_t *size, void *map, uint64_t *key, uint64_t *stride, uint32_t *version);
    void *pools_events_and_installing[11];
    Status(UEFI_CALL *handle_protocol)(void *handle, const Guid *protocol, void *interface);
    void *reserved, *register_notification;
    Status(UEFI_CALL *locate_handle)(uint32_t how, const Guid *protocol, void *key, uint64_t *size, void **handles);
    void *paths_and_images[6];
    Status(UEFI_CALL *exit_boot_services)(void *image, uint64_t key);
    void *get_next_count, *stall;
    Status(UEFI_CALL *set_watchdog_timer)(uint64_t seconds, uint64_t code, uint64_t size, void *data);
    void *connect_controller;
    Status(UEFI_CALL *disconnect_controller)(void *controller, void *driver, void *child);
    void *protocols[5];
    Status(UEFI_CALL *locate_protocol)(const Guid *protocol, void *registration, void *interface);
} BootServices;

typedef struct Key {
    uint16_t scan_code, character;
} Key;

typedef struct TextInput {
    void *reset;
    Status(UEFI_CALL *read_key)(struct TextInput *self, Key *key);
} TextInput;

typedef struct SystemTable {
    uint8_t header[24];
    void *vendor, *revision, *input_handle;
    TextInput *input;
    void *outputs[4], *runtime_services;
    BootServices *boot_services;
    uint64_t configuration_count;
    struct {
        Guid kind;
        void *table;
    } * configurations;
} SystemTable;

enum { MEDIA_PATH = 4, FILE_PATH = 4, END_OF_PATH = 0x7f };

// The next node follows. It may lie at any address.
typedef struct __attribute__((packed)) PathNode {
    uint8_t type, subtype;
    uint16_t size;
    uint16_t text[];
} PathNode;

typedef struct LoadedImage {
    void *origin[3], *device;
    const PathNode *path;
    void *reserved;
    uint32_t options_size;
    const uint16_t *options;
    uint64_t start, size;
} LoadedImage;

enum { OPEN_TO_READ = 1, IS_FOLDER = 0x10, LONGEST_FILE_NAME = 256 };

typedef struct File {
    uint64_t revision;
    Status(UEFI_CALL *open)(struct File *self, struct File **file, const uint16_t *name, uint64_t mode, uint64_t flags);
    Status(UEFI_CALL *close)(struct File *self);
    void *remove;
    // For a folder, it gives the next FileFacts. The size is zero at the end.
    Status(UEFI_CALL *read)(struct File *self, uint64_t *size, void *bytes);
} File;

typedef struct FileFacts {
    uint64_t own_size, size, space, times[6], flags;
    uint16_t name[LONGEST_FILE_NAME + 1];
} FileFacts;

typedef struct FileSystem {
    uint64_t revision;
    Status(UEFI_CALL *open_volume)(struct FileSystem *self, File **root);
} FileSystem;

enum { RED_LOW_PIXELS, BLUE_LOW_PIXELS };

typedef struct GraphicsOutput {
    void *functions[3];
    struct {
        uint32_t mode_count, mode;
        struct {
            uint32_t version, width, height, format, masks[4], stride;
        } * information;
        uint64_t information_size;
        uint32_t *pixels;
    } * mode;
} GraphicsOutput;
