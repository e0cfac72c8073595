// Finds an array type by its element type, and makes it if the compiler did not.
#pragma once

#include "abi/type.h"

const TypeDescriptor *pencil_array_type(const TypeDescriptor *element, int32_t rank, int32_t is_vector);
