// The [Export] methods of corlib-stubs/ that the runtime calls.
#pragma once

#include "runtime/object.h"

#pragma GCC visibility push(hidden)

// Runs the program and gives its exit code. The first argument is the program's own name.
int32_t pencil_main(int32_t argument_count, char **arguments);
void pencil_finalize(Object *object);

// A new exception for a Failure of runtime/exceptions/exceptions.h. It may throw that instead.
Object *pencil_new_failure(int32_t failure, const void *subject, const TypeDescriptor *wanted);
// Gives the Exception that stands for a thrown object, and begins its stack trace. `frame` is the Frame of the throw.
Object *pencil_begin_throw(Object *thrown, const void *frame);
void pencil_begin_rethrow(Object *exception);
// Adds return addresses to its stack trace.
void pencil_extend_trace(Object *exception, const uintptr_t *addresses, int32_t count);
void pencil_report_unhandled(Object *exception);

#pragma GCC visibility pop
