// Where a Multiboot kernel lies. See the Multiboot Specification 0.6.96, 3.1.
#pragma once

#include <stdint.h>

enum {
    MULTIBOOT_LOAD_ADDRESS = 1 << 20, // Of the file's first byte.
    MULTIBOOT_HEADER_OFFSET = 512,
};

typedef struct MultibootHeader {
    uint32_t magic, flags, checksum;
    uint32_t header_address, load_address, load_end, zeros_end, entry;
    uint32_t video_type, width, height, depth;
} MultibootHeader;
