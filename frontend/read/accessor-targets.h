// Reads [UnsafeAccessor], which makes an extern method reach a member of another type.
#pragma once

#include "frontend/read/metadata.h"

// UnsafeAccessorKind
typedef enum AccessorKind {
    KIND_CONSTRUCTOR,
    KIND_METHOD,
    KIND_STATIC_METHOD,
    KIND_FIELD,
    KIND_STATIC_FIELD
} AccessorKind;
typedef struct AccessorTarget {
    AccessorKind kind;
    const char *name;
} AccessorTarget;

// Returns false if the method has no such attribute.
bool read_accessor_target(const Metadata *metadata, Token method, AccessorTarget *target, Arena *arena);
