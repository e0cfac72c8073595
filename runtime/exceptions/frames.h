// Walks the stack, and reads what abi/image.h says about a return address.
#pragma once

#include "abi/image.h"

#include <stdbool.h>

// What rbp points at. The return address is in the function whose rbp is `caller`.
typedef struct Frame {
    struct Frame *caller;
    uintptr_t return_address;
} Frame;

// Null at the end of the current thread's stack, or where native code has broken the chain.
Frame *frame_caller(const Frame *frame);
// Null if the address is not in managed code.
const FunctionEntry *function_at(uintptr_t address);
// Null if the function says nothing about that address.
const CodeSite *site_at(const FunctionEntry *function, uintptr_t address);
// Whether a return address is in managed code. If so, it sets the innermost handler there, or null.
bool find_handler(uintptr_t return_address, const HandlerEntry **handler);

// For when code has been freed, and other code may come to lie there.
void forget_handlers(void);
// Whether the current thread has room for any ordinary method to run.
int32_t pencil_has_sufficient_stack(void);
