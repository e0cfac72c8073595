// One reservation is split into code, data and roots. Each is used from its start upwards.
#include "late/memory.h"

#include <string.h>

#include "late/platform.h"
#include "late/runtime-hooks.h"
#include "runtime/exceptions/frames.h"
#include "runtime/exceptions/traces.h"
#include "runtime/platform.h"

enum {
    COMMIT_BYTES = 64 << 10,
    GRANULE_BYTES = 64,
    STUB_SLAB_BYTES = 4096,
    STUB_ALIGNMENT = 16,
    SIZE_CLASS_COUNT = 128,
};

typedef struct Space {
    uint8_t *start;
    size_t size, used, committed;
} Space;

static Space code, data, roots;
static uint8_t *writable_code;
// For each granule of code: one more than the first granule of its function, or zero.
static Space owners;
static uint8_t *stub_cursor, *stub_limit;
static LateFunction *free_functions[SIZE_CLASS_COUNT]; // Linked through `method`.

static _Noreturn void run_out(const char *what) {
    write_error("Out of memory for ");
    write_error(what);
    write_error(" that the program makes while it runs.\n");
    platform_abort();
}

void late_reserve_memory(void) {
    size_t size = 0;
    uint8_t *start = late_platform_reserve(&size);
    code = (Space){.start = start, .size = size / 8 * 3};
    data = (Space){.start = code.start + code.size, .size = size / 2};
    roots = (Space){.start = data.start + data.size, .size = size / 8};
    pencil_late_runtime.roots = roots.start;
}

static uint8_t *take(Space *space, size_t size, size_t alignment, const char *what) {
    size_t start = align_up(space->used, alignment);
    if (start > space->size || size > space->size - start) run_out(what);
    if (start + size > space->committed) {
        size_t end = align_up(start + size, COMMIT_BYTES);
        if (end > space->size || !platform_commit(space->start + space->committed, end - space->committed))
            run_out(what);
        space->committed = end;
    }
    __atomic_store_n(&space->used, start + size, __ATOMIC_RELEASE);
    return space->start + start;
}

void *late_allocate(size_t size, size_t alignment) {
    return take(&data, size, alignment < sizeof(void *) ? sizeof(void *) : alignment, "the types and statics");
}

void *late_allocate_roots(size_t size, size_t alignment) {
    void *start = take(&roots, align_up(size, sizeof(void *)), alignment < sizeof(void *) ? sizeof(void *) : alignment,
                       "the statics");
    __atomic_store_n(&pencil_late_runtime.roots_size, roots.used, __ATOMIC_RELEASE);
    return start;
}

uint32_t late_allocate_thread_static(size_t size, size_t alignment) {
    size_t early_size = pencil_image.thread_statics_size;
    size_t start = align_up(early_size + pencil_late_runtime.thread_statics_size, alignment);
    size_t used = align_up(start + size, sizeof(void *)) - early_size;
    if (used > LATE_THREAD_STATICS_SIZE) run_out("the thread statics");
    __atomic_store_n(&pencil_late_runtime.thread_statics_size, (uint32_t)used, __ATOMIC_RELEASE);
    return (uint32_t)(THREAD_STATICS_OFFSET + start);
}

static uint8_t *take_code(size_t size) {
    if (!writable_code) {
        writable_code = code.size ? late_platform_map_code(code.start, &code.size) : NULL;
        if (writable_code != code.start) code.committed = code.size;
        owners.size = align_up(code.size / GRANULE_BYTES * sizeof(uint32_t), COMMIT_BYTES);
        owners.start = writable_code ? platform_reserve(owners.size) : NULL;
        if (!owners.start) run_out("the code");
    }
    // A search for a function goes by how much code is used, so the owners come first.
    take(&owners, size / GRANULE_BYTES * sizeof(uint32_t), sizeof(uint32_t), "the code");
    return take(&code, size, GRANULE_BYTES, "the code");
}

void *late_writable(const void *address) {
    size_t offset = (uintptr_t)address - (uintptr_t)code.start;
    return offset < code.used ? writable_code + offset : (void *)address;
}

uint8_t *late_allocate_stub(size_t size) {
    size = align_up(size, STUB_ALIGNMENT);
    if ((size_t)(stub_limit - stub_cursor) < size) {
        stub_cursor = take_code(STUB_SLAB_BYTES);
        stub_limit = stub_cursor + STUB_SLAB_BYTES;
    }
    stub_cursor += size;
    return stub_cursor - size;
}

// There are four classes for each power of two, so that a freed block soon fits another function. Rounds the size up.
static uint32_t size_class_of(size_t *size) {
    size_t granules = align_up(*size, GRANULE_BYTES) / GRANULE_BYTES;
    uint32_t shift = 0;
    while (granules > 8) granules = (granules + 1) / 2, shift++;
    *size = (granules << shift) * GRANULE_BYTES;
    return shift * 4 + (uint32_t)granules;
}

static void set_owners(const LateFunction *function, size_t size, bool is_live) {
    size_t first = (size_t)((const uint8_t *)function - code.start) / GRANULE_BYTES;
    for (size_t i = 0; i < size / GRANULE_BYTES; i++)
        __atomic_store_n((uint32_t *)owners.start + first + i, is_live ? (uint32_t)first + 1 : 0, __ATOMIC_RELAXED);
}

LateFunction *late_allocate_function(size_t size) {
    LateFunction **free_list = &free_functions[size_class_of(&size)];
    LateFunction *function = *free_list;
    if (function)
        *free_list = (LateFunction *)function->method;
    else
        function = (LateFunction *)take_code(size);
    *(LateFunction *)late_writable(function) = (LateFunction){.block_size = (uint32_t)size};
    set_owners(function, size, true);
    return function;
}

void late_free_function(LateFunction *function) {
    size_t size = function->block_size;
    LateFunction **free_list = &free_functions[size_class_of(&size)];
    late_platform_retract(relative_target(&function->entry.code));
    set_owners(function, size, false);
    forget_handlers();
    ((LateFunction *)late_writable(function))->method = (Method *)*free_list;
    *free_list = function;
}

const FunctionEntry *late_function_at(uintptr_t address) {
    size_t offset = address - (uintptr_t)code.start;
    if (offset >= __atomic_load_n(&code.used, __ATOMIC_ACQUIRE)) return NULL;
    uint32_t owner = __atomic_load_n((uint32_t *)owners.start + offset / GRANULE_BYTES, __ATOMIC_RELAXED);
    if (!owner) return NULL;
    const LateFunction *function = (const LateFunction *)(code.start + (size_t)(owner - 1) * GRANULE_BYTES);
    return address - (uintptr_t)relative_target(&function->entry.code) < function->code_size ? &function->entry : NULL;
}
