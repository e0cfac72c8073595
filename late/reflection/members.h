// Finds the loader's methods and fields for reflection, and the code through which it uses them.
#pragma once

#include "abi/catalog.h"
#include "late/reflection/types.h"

// For the work of a request. A thunk stands for the method that it serves. Null for one that has no row, and after a
// failure.
const LateMember *member_of_method(Late *late, const Method *method);
