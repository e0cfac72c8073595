// What the objects that are linked into a program need done before Main.
#pragma once

#include <stdint.h>

#define LINKED_START_SYMBOL "pencil_linked_start"

typedef void LinkedFunction(void);

typedef struct LinkedStart {
    // The first values of the thread-local variables. The dynamic loader has copied them to the first thread before
    // their pointers were relocated, so that many bytes are stale there.
    const void *thread_image;
    uint32_t stale_thread_size, thread_block_size;
    int (*at_exit)(LinkedFunction *); // Null if there are no destructors.
    uint32_t choice_count, constructor_count, destructor_count;
    // In the order of those counts. A choice is a slot that holds a function, whose result is to replace it.
    // Destructors run from the last to the first.
    union {
        LinkedFunction **slot, *function;
    } entries[];
} LinkedStart;

extern const LinkedStart pencil_linked_start __attribute__((visibility("hidden")));
