// The transfers of control that C cannot express.
#pragma once

#include "runtime/exceptions/frames.h"

#pragma GCC visibility push(hidden)

// Jumps to `code` as abi/image.h says that a handler is entered.
_Noreturn void enter_handler(void *exception, const Frame *owner, uint64_t token, const void *code);

int32_t call_filter(void *exception, void *shared, const void *filter);
// Where a filter returns to, and the handler that makes call_filter give zero.
extern const char filter_return[], filter_failure[];

// Throws a NullReferenceException. It is entered as if by a call, but the stack may be misaligned.
extern const char null_fault_entry[];

#pragma GCC visibility pop
