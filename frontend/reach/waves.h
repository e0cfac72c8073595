// Imports many methods at once, with the early passes on several threads. The result is the same on any number.
#pragma once

#include "frontend/load/sources.h"

// Gives bodies to the next few reached methods, from `first` on, and returns where it has stopped. It may pass over
// any of them, so the caller still uses load_body.
uint32_t import_wave(Frontend *frontend, uint32_t first);
