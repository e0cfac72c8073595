// Writes an image as a position-independent ELF executable or a shared library, for Linux with glibc.
#pragma once

#include "backend/link/layout.h"

// Gives the segments of an arranged layout their addresses, and appends the file to `output`.
void write_elf_executable(Layout *layout, bool has_symbols, Buffer *output);
