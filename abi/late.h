// What an open program holds for its late compiler, and how that reports to the stubs.
#pragma once

#include "abi/image.h"

// The exception that a failed request throws. corlib-stubs/Late/Late.cs mirrors this.
typedef enum LateFailureKind {
    FAILS_AS_FILE_NOT_FOUND, // The first four are the LoadFailureKinds.
    FAILS_AS_TYPE_LOAD,
    FAILS_AS_MISSING_METHOD,
    FAILS_AS_MISSING_FIELD,
    FAILS_AS_BAD_IMAGE,
    FAILS_AS_INVALID_PROGRAM,
    FAILS_AS_NOT_SUPPORTED,
    FAILS_AS_ARGUMENT,
    FAILS_AS_OUT_OF_MEMORY,
} LateFailureKind;
