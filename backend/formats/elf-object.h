// Writes a library as a relocatable ELF file, whose only global symbols are its exports and what it imports.
#pragma once

#include "backend/link/layout.h"

// Gives the segments of an arranged layout their addresses, and appends the file to `output`.
void write_elf_object(Layout *layout, bool has_symbols, Buffer *output);
