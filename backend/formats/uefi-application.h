// Writes an image as a PE32+ application for UEFI.
#pragma once

#include "backend/link/layout.h"

// Gives the segments of an arranged layout their addresses, and appends the file to `output`.
void write_uefi_application(Layout *layout, bool has_symbols, Buffer *output);
