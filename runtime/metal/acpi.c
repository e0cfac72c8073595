#include "runtime/metal/acpi.h"

#include "runtime/metal/boot.h"
#include "runtime/metal/memory/paging.h"
#include "runtime/metal/processor/apic.h"

#include <string.h>

enum { CONTROLLERS_OFFSET = 44, CORE_IS_ENABLED = 1, EVERY_NARROW_ID = 0xff };

typedef struct __attribute__((packed)) Root {
    char signature[8];
    uint8_t sum, maker[6], revision;
    uint32_t narrow_list, size;
    uint64_t wide_list;
} Root;

typedef struct __attribute__((packed)) Table {
    char signature[4];
    uint32_t size;
    uint8_t about[28];
} Table;

bool acpi_has_right_sum(const void *start, uint32_t size) {
    uint8_t sum = 0;
    while (size--) sum += ((const uint8_t *)start)[size];
    return !sum;
}

// Reserved memory above 4 GB is not mapped at the start.
static bool reach(uint64_t start, uint64_t size) {
    bool is_mapped = paging_find(kernel_root, start).size && paging_find(kernel_root, start + size - 1).size;
    return is_mapped || paging_map_in_place(start, size);
}

static const Table *table_at(uint64_t address) {
    const Table *table = (const Table *)address;
    return address && reach(address, sizeof *table) && reach(address, table->size) ? table : NULL;
}

static const Table *find_table(const char *signature) {
    const Root *root = pencil_acpi_root();
    if (!root || !reach((uintptr_t)root, sizeof *root)) return NULL;
    bool is_wide = root->revision >= 2 && root->wide_list;
    const Table *list = table_at(is_wide ? root->wide_list : root->narrow_list);
    uint32_t step = is_wide ? sizeof(uint64_t) : sizeof(uint32_t);
    for (uint32_t offset = sizeof *list; list && offset + step <= list->size; offset += step) {
        uint64_t address = 0;
        memcpy(&address, (const uint8_t *)list + offset, step);
        const Table *table = table_at(address);
        if (table && !memcmp(table->signature, signature, sizeof table->signature)) return table;
    }
    return NULL;
}

const Controller *acpi_next_controller(const Controller *previous) {
    static const Table *table;
    if (!table) table = find_table("APIC");
    if (!table) return NULL;
    const uint8_t *start = (const uint8_t *)table, *end = start + table->size;
    const uint8_t *next = previous ? (const uint8_t *)previous + previous->size : start + CONTROLLERS_OFFSET;
    return next + 2 <= end && next[1] >= 2 && next + next[1] <= end ? (const Controller *)next : NULL;
}

static bool is_enabled_core(const Controller *controller, uint32_t *id) {
    bool is_wide = controller->kind == CONTROLLER_WIDE_CORE;
    if (!is_wide && controller->kind != CONTROLLER_CORE) return false;
    *id = is_wide ? controller->wide_core.id : controller->core.id;
    bool can_be_named = *id < EVERY_NARROW_ID || (is_wide && apic_has_wide_ids());
    return can_be_named && (is_wide ? controller->wide_core.flags : controller->core.flags) & CORE_IS_ENABLED;
}

// Some firmware lists a core in both forms.
bool acpi_is_core(const Controller *controller, uint32_t *id) {
    if (!is_enabled_core(controller, id)) return false;
    uint32_t other;
    for (const Controller *earlier = NULL; (earlier = acpi_next_controller(earlier)) != controller;)
        if (is_enabled_core(earlier, &other) && other == *id) return false;
    return true;
}

int32_t pencil_processor_count(void) {
    int32_t count = 0;
    uint32_t id;
    for (const Controller *controller = NULL; (controller = acpi_next_controller(controller));)
        count += acpi_is_core(controller, &id);
    return count ? count : 1;
}
