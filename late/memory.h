// The memory that late code, descriptors and statics lie in. All of it is within a Relative's reach of the image and of
// the rest. Only the work of a request may allocate. When there is no more, the program ends with a message.
#pragma once

#include "late/late.h"

// Zeroed, writable, aligned to at least 8, and never freed.
void *late_allocate(size_t size, size_t alignment);
// The same, but the collector takes any word of it for a reference.
void *late_allocate_roots(size_t size, size_t alignment);
// Gives the offset of room for a thread static, from the ThreadState.
uint32_t late_allocate_thread_static(size_t size, size_t alignment);

// A block of code starts with this. All that only this function uses is in the block too.
typedef struct LateFunction {
    FunctionEntry entry;
    uint32_t code_size, block_size;
    Method *method; // Null in the blocks of a dynamic method, which have the next two.
    const struct Handle *keeper;
    struct LateFunction *next;
} LateFunction;

// Executable memory for code that has no frame and is never freed, aligned to 16.
uint8_t *late_allocate_stub(size_t size);
// The same for a function, aligned to 64. It is not zeroed but for `block_size`, which is set.
LateFunction *late_allocate_function(size_t size);
// No thread may be running it, or come to do so.
void late_free_function(LateFunction *function);
// Where executable memory can be written. Any other address stays as it is.
void *late_writable(const void *address);

// These need no request. The first is for start-up, and the second is as in LateRuntime.
void late_reserve_memory(void);
const FunctionEntry *late_function_at(uintptr_t address);
