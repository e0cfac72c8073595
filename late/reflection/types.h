// Turns tokens, signatures, names and parts into types, for reflection. Each of these is for the work of a request.
#pragma once

#include "late/reflection/modules.h"

// A RuntimeType[], as managed code passes it.
typedef struct TypeArray {
    const TypeDescriptor *header;
    uint32_t length;
    const TypeDescriptor *items[];
} TypeArray;
_Static_assert(offsetof(TypeArray, items) == VECTOR_DATA_OFFSET, "It is an array");

// The list lasts until the request ends.
const TypeList *types_of_array(Late *late, const TypeArray *array);
// Fails as .NET does if the type does not load, and then gives null.
const TypeDescriptor *checked_descriptor(Late *late, Type *type);
