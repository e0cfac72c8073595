// Puts the names in an assembly's heap in the order of the rows that use them. Compilers sort names by their ends, so
// those of one type lie all over the heap, and a program would have to inflate all of it to load a few types.
#pragma once

#include "frontend/read/metadata.h"

// The metadata's bytes must be writable. Every row keeps its names, and the heap its size.
void order_names(const Metadata *metadata, Arena *scratch);
