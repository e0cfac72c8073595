// Throws exceptions. A first pass finds the catch and runs filters. A second runs the cleanups on the way there.
#pragma once

#include "runtime/object.h"

// What the runtime itself throws. corlib-stubs/Exceptions/Failures.cs mirrors this.
typedef enum Failure {
    FAILURE_NULL_REFERENCE,
    FAILURE_INDEX_OUT_OF_RANGE,
    FAILURE_OVERFLOW,
    FAILURE_CHECKED_OVERFLOW,
    FAILURE_DIVIDE_BY_ZERO,
    FAILURE_OUT_OF_MEMORY,
    FAILURE_ARRAY_TOO_LONG,
    FAILURE_STRING_TOO_LONG,
    FAILURE_ARRAY_TYPE_MISMATCH,
    FAILURE_INVALID_CAST, // Its subject is the object's type.
    FAILURE_UNSUPPORTED,  // Its subject is a string.
} Failure;

_Noreturn void throw_failure(Failure failure);
_Noreturn void throw_invalid_cast(const TypeDescriptor *actual, const TypeDescriptor *wanted);

// The first return address in managed code from a Frame outwards, or zero.
uintptr_t pencil_first_managed_address(const void *frame);

// See abi/helpers.h.
_Noreturn void pencil_throw(Object *thrown);
_Noreturn void pencil_rethrow(Object *exception);
_Noreturn void pencil_resume(Object *exception, uint64_t token);
_Noreturn void pencil_throw_unsupported(Object *message);
_Noreturn void pencil_throw_null_reference(void);
_Noreturn void pencil_throw_index_out_of_range(void);
_Noreturn void pencil_throw_overflow(void);
_Noreturn void pencil_throw_divide_by_zero(void);
