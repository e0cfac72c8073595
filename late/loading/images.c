// Opens assemblies for corlib-stubs/Loading/LoadContext.cs: those that are carried, and those that a program hands over
// as bytes.
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "frontend/read/cargo.h"
#include "late/reflection/modules.h"

typedef struct Sought {
    const char *name, *culture;
    bool *was_in_use;
} Sought;

typedef struct GivenImage {
    const char *path;
    Cursor bytes;
} GivenImage;

LateModule *pencil_late_open_carried(const char *name, const char *culture, bool *was_in_use);
LateModule *pencil_late_open_image(const char *path, const uint8_t *bytes, size_t size);
LateModule *pencil_late_next_in_use(const LateModule *previous);
const char *pencil_late_carry_advice(const char *name);

// It counts as loaded once some of it has been compiled or looked at.
static bool is_in_use(const CarriedFile *file) { return file->assembly || (file->flags & CARRIED_IN_USE); }

static uintptr_t open_carried(Late *late, const void *request) {
    const Sought *sought = request;
    for (uint32_t i = 1; i <= carried_count(late->frontend); i++) {
        const CarriedFile *file = carried_file(late->frontend, i);
        if (!(*file->culture || (file->flags & CARRIED_BY_NAME)) || strcasecmp(file->name, sought->name) != 0 ||
            strcasecmp(file->culture, sought->culture) != 0)
            continue;
        *sought->was_in_use = is_in_use(file);
        return (uintptr_t)module_of(late, carried_assembly(late->frontend, i));
    }
    return 0;
}

// Null if it is not carried.
LateModule *pencil_late_open_carried(const char *name, const char *culture, bool *was_in_use) {
    return (LateModule *)late_request(open_carried, &(Sought){name, culture, was_in_use});
}

static uintptr_t open_image(Late *late, const void *request) {
    const GivenImage *image = request;
    uint8_t *copy = malloc(image->bytes.size + 1);
    if (!copy) return late_fail(late, FAILS_AS_OUT_OF_MEMORY, NULL, "There is no memory for the assembly.");
    Cursor bytes = {.bytes = memcpy(copy, image->bytes.bytes, image->bytes.size), .size = image->bytes.size};
    Assembly *assembly =
        assembly_from_bytes(late->frontend, arena_format(late->arena, "%s", image->path), bytes, false);
    if (assembly) return (uintptr_t)module_of(late, assembly);
    free(copy);
    return 0;
}

// Each call makes an assembly of its own, with a copy of the bytes. The path is for messages.
LateModule *pencil_late_open_image(const char *path, const uint8_t *bytes, size_t size) {
    return (LateModule *)late_request(open_image, &(GivenImage){path, {.bytes = bytes, .size = size}});
}

static uintptr_t find_next_in_use(Late *late, const void *request) {
    const LateModule *previous = request;
    Frontend *frontend = late->frontend;
    for (uint32_t i = previous ? previous->assembly->cargo_number + 1 : 1; i <= carried_count(frontend); i++) {
        const CarriedFile *file = carried_file(frontend, i);
        if (is_in_use(file) && file->assembly != frontend->stubs)
            return (uintptr_t)module_of(late, carried_assembly(frontend, i));
    }
    return 0;
}

// Steps through the carried assemblies that count as loaded, from null to null.
LateModule *pencil_late_next_in_use(const LateModule *previous) {
    return (LateModule *)late_request(find_next_in_use, previous);
}

static uintptr_t find_advice(Late *late, const void *name) { return (uintptr_t)carry_advice(late->frontend, name); }

const char *pencil_late_carry_advice(const char *name) { return (const char *)late_request(find_advice, name); }
