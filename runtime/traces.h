// Stack traces as text, and the last words of a program.
#pragma once

#include "runtime/frames.h"

// Writes UTF-8 lines such as "   at Type.Method()", each with a newline, and gives their size. A zero among the return
// addresses says that the exception was thrown again from elsewhere. It only measures if `output` is null.
size_t pencil_format_trace(const uintptr_t *addresses, size_t count, char *output);
// Gives the number of return addresses on the stack, and stores the innermost that there is room for.
size_t pencil_capture_trace(uintptr_t *addresses, size_t capacity);

void write_error(const char *text);
_Noreturn void pencil_abort(void);
// For an allocation in an interrupt handler. pencil refuses to compile any but those of a throw.
_Noreturn void abort_in_interrupt(void);
// Writes the methods at a return address and from a frame outwards, then aborts. It needs no memory.
_Noreturn void abort_with_trace(uintptr_t return_address, const Frame *frame);
