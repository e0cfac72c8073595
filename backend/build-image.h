// Builds the memory image of a program: all its code and data, laid out, in no particular file format.
#pragma once

#include "backend/backend.h"
#include "backend/link/layout.h"

// Fills and arranges an empty layout, with what the runtime's entry point can reach. The layout points into the
// method bodies' arenas. Returns null, or a message in the layout's arena.
const char *build_image(Layout *layout, Program *program, const Runtime *runtime, const BackendOptions *options);
