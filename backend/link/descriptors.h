// Writes the TypeDescriptor of abi/type.h, and all that hangs from it, for each kept type.
#pragma once

#include "backend/link/linker.h"
#include "backend/link/type-numbers.h"

// Needs linker->method_tables.
void link_descriptors(Linker *linker, const Numbering *numbering);
// Fills in the piece with all but the type's set of subtypes and its methods. Gives the piece's bytes.
TypeDescriptor *describe_type(Linker *linker, Piece *piece, const Type *type, TypeRange range, uint32_t slot_count);
