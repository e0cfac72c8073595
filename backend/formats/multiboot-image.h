// Writes an image as a Multiboot kernel, which is also an ELF file so that a debugger can read its symbols.
#pragma once

#include "backend/link/layout.h"

// Gives the segments of an arranged layout their addresses, and appends the file to `output`.
void write_multiboot_image(Layout *layout, bool has_symbols, Buffer *output);
