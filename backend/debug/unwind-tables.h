// Tells debuggers and profilers how to walk through each function: .eh_frame and its index. The runtime needs neither.
#pragma once

#include "backend/debug/frame-reader.h"
#include "backend/link/layout.h"

// For all the code that has been reached. An object file gets no index, since the linker makes one.
void add_unwind_tables(Layout *layout, const FrameReader *reader);
