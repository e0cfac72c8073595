// Estimates how often the methods of a complete program run, where no profile says.
#pragma once

#include "opt/program/flow.h"

// Sets their runs, and METHOD_IS_HOT on the library's methods that are most worth making larger. `ranked` has callees
// first.
void estimate_heat(const MethodList *ranked, const Flow *flow);
