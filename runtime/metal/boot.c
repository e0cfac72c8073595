#include "runtime/metal/boot.h"

#include <string.h>

Boot boot;

void boot_add_region(uint64_t start, uint64_t size, MemoryKind kind) {
    MemoryRegion *last = boot.region_count ? &boot.regions[boot.region_count - 1] : NULL;
    if (last && last->kind == kind && last->start + last->size == start)
        last->size += size;
    else if (size && boot.region_count < MOST_REGIONS)
        boot.regions[boot.region_count++] = (MemoryRegion){start, size, kind};
}

const char *after_first_word(const char *line) {
    while (*line && *line != ' ') line++;
    while (*line == ' ') line++;
    return line;
}

void boot_drop_kernel_name(void) {
    const char *rest = after_first_word(boot.command_line);
    memmove(boot.command_line, rest, strlen(rest) + 1);
}

const char *pencil_command_line(void) { return boot.command_line; }

const MemoryRegion *pencil_memory_map(int32_t *count) {
    *count = (int32_t)boot.region_count;
    return boot.regions;
}
