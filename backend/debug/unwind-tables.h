// Tells debuggers and profilers how to walk through each function: .eh_frame and its index. The runtime needs neither,
// but the exceptions of linked C++ do.
#pragma once

#include "backend/debug/frame-reader.h"
#include "backend/link/layout.h"

// For the linked code that has been reached and, unless `reader` is null, for the rest.
// An object file gets no index, since the linker makes one.
void add_unwind_tables(Layout *layout, const FrameReader *reader);
