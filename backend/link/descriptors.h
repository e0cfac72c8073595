// Writes the TypeDescriptor of abi/type.h, and all that hangs from it, for each kept type.
#pragma once

#include "backend/link/linker.h"
#include "backend/link/type-numbers.h"

// Needs linker->method_tables.
void link_descriptors(Linker *linker, const Numbering *numbering);
