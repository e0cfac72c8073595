#include "runtime/collector/handles.h"

#include "runtime/collector/marking.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/threading.h"

#include <stdlib.h>

enum { HANDLES_PER_CHUNK = 128 };

typedef struct Chunk {
    struct Chunk *next;
    Handle handles[HANDLES_PER_CHUNK];
} Chunk;

#define FOR_EACH_HANDLE(handle)                             \
    for (Chunk *chunk = chunks; chunk; chunk = chunk->next) \
        for (Handle *handle = chunk->handles; handle < chunk->handles + HANDLES_PER_CHUNK; handle++)

static Chunk *chunks;
static Handle *free_handles;

static void release(Handle *handle) {
    *handle = (Handle){.kind = HANDLE_FREE, .next_free = free_handles};
    free_handles = handle;
}

void pencil_free_handle(Handle *handle) {
    lock_heap();
    release(handle);
    unlock_heap();
}

Handle *pencil_new_handle(int32_t kind, Object *target, Object *other) {
    lock_heap();
    if (!free_handles) {
        Chunk *chunk = calloc(1, sizeof(Chunk));
        if (!chunk) {
            unlock_heap();
            throw_failure(FAILURE_OUT_OF_MEMORY);
        }
        for (int i = HANDLES_PER_CHUNK; i-- > 0;) release(&chunk->handles[i]);
        chunk->next = chunks;
        chunks = chunk;
    }
    Handle *handle = free_handles;
    free_handles = handle->next_free;
    *handle = (Handle){.target = target, .other = other, .kind = (HandleKind)kind};
    unlock_heap();
    return handle;
}

size_t handles_mark_strong(void) {
    size_t pinned_count = 0;
    FOR_EACH_HANDLE(handle) {
        if (handle->kind == HANDLE_STRONG || handle->kind == HANDLE_PINNED) mark_object(handle->target);
        pinned_count += handle->kind == HANDLE_PINNED;
    }
    return pinned_count;
}

bool handles_mark_dependents(void) {
    bool has_marked = false;
    FOR_EACH_HANDLE(handle) {
        if (handle->kind != HANDLE_DEPENDENT || !handle->target) continue;
        if (!is_reached(handle->target) || is_reached(handle->other)) continue;
        mark_object(handle->other);
        has_marked = true;
    }
    return has_marked;
}

void handles_clear_weak(void) {
    FOR_EACH_HANDLE(handle)
    if (handle->kind == HANDLE_WEAK && !is_reached(handle->target)) handle->target = NULL;
}

size_t handles_clear_tracking(void) {
    size_t count = 0;
    FOR_EACH_HANDLE(handle) {
        count++;
        if (handle->kind == HANDLE_FREE) continue;
        if (!is_reached(handle->target)) handle->target = NULL;
        if (handle->kind == HANDLE_DEPENDENT) {
            if (!handle->target) handle->other = NULL;
        } else if (!is_reached(handle->other)) {
            release(handle);
        }
    }
    return count;
}
