// References to objects from outside the heap. Managed code reads and writes a handle's objects directly.
#pragma once

#include "runtime/object.h"

// The first four are GCHandleType. corlib-stubs/Collector/Handles.cs mirrors this file.
typedef enum HandleKind {
    HANDLE_WEAK,
    HANDLE_TRACKING, // Weak, but it holds until the target can no longer be resurrected.
    HANDLE_STRONG,
    HANDLE_PINNED,
    HANDLE_DEPENDENT, // Tracking, and keeps `other` alive for as long as the target is.
    HANDLE_FREE,
} HandleKind;

typedef struct Handle {
    Object *target;
    union {
        Object *other; // In a weak or tracking handle, null or an owner: the handle is freed when that dies.
        struct Handle *next_free;
    };
    HandleKind kind;
} Handle;

Handle *pencil_new_handle(int32_t kind, Object *target, Object *other);
void pencil_free_handle(Handle *handle);

// The steps of a collection, in order.
// Gives the number of pinned ones.
size_t handles_mark_strong(void);
// Says whether it marked anything.
bool handles_mark_dependents(void);
void handles_clear_weak(void);
// Gives the number of handles that each step visits.
size_t handles_clear_tracking(void);
