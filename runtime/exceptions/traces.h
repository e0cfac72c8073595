// Stack traces as text, and the last words of a program.
#pragma once

#include "runtime/exceptions/frames.h"

// Writes UTF-8 lines such as "   at Type.Method()", each with a newline, and gives their size. A zero among the return
// addresses says that the exception was thrown again from elsewhere. It only measures if `output` is null.
// If `has_true_names` is not zero, the methods of state machines keep their marks and what follows them.
size_t pencil_format_trace(const uintptr_t *addresses, size_t count, char *output, int32_t has_true_names);
// The simple name of the assembly that has the innermost method at a return address, or null.
const char *pencil_assembly_at(uintptr_t return_address);
// Gives the number of return addresses on the stack, and stores the innermost that there is room for.
size_t pencil_capture_trace(uintptr_t *addresses, size_t capacity);

void write_error(const char *text);
_Noreturn void pencil_abort(void);
// For an allocation in an interrupt handler. pencil refuses to compile any but those of a throw.
_Noreturn void abort_in_interrupt(void);
// Writes the methods at a return address and from a frame outwards. It needs no memory.
void write_fatal_trace(uintptr_t return_address, const Frame *frame);
