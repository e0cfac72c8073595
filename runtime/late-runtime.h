// What the late compiler of an open program adds to the image's tables. The rest of the runtime reaches it only through
// this, so a closed program links none of it.
#pragma once

#include "abi/image.h"
#include "abi/thread.h"

typedef struct LateRuntime {
    // These two only grow. They are read without a lock, and a collection does not wait for the compiler.
    const uint8_t *roots;
    size_t roots_size;
    uint32_t thread_statics_size; // Of those that follow the image's.
    // For start-up, before the heap takes the address space near the image.
    void (*reserve_memory)(void);
    // Null if the address is not in late code. Safe in a signal handler.
    const FunctionEntry *(*function_at)(uintptr_t address);
    // Keeps each dynamic method that one of these words points into. It is null until there is such a method.
    void (*mark_code)(const void *start, const void *end);
    // For types of which at least one was made at run time. These two may block, and may throw.
    int32_t (*is_assignable)(const TypeDescriptor *from, const TypeDescriptor *to);
    const TypeDescriptor *(*array_type)(const TypeDescriptor *element, int32_t rank, int32_t is_vector);
} LateRuntime;

// Set in an instrumented program. It is given the recipe of each method that is compiled late.
extern void (*note_late_method)(const char *recipe) __attribute__((visibility("hidden")));

// Each thread of an open program has this much room for the thread statics of late code.
enum { LATE_THREAD_STATICS_SIZE = 256 << 10 };

// Null in a closed program.
static inline const LateRuntime *late_runtime(void) { return relative_target(&pencil_image.late_runtime); }

// Of a Thread with all of its statics.
static inline size_t thread_size(void) {
    return THREAD_STATICS_OFFSET + (size_t)pencil_image.thread_statics_size +
           (pencil_image.late_runtime ? LATE_THREAD_STATICS_SIZE : 0);
}
