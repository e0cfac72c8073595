// Finds all that can run, starting from the exports of the stubs. This is rapid type analysis: a virtual method is
// reached once some code calls its selector and some code constructs its type. The importer has already folded the
// constant branches of each body, so what lies behind a false one is not reached.
#pragma once

#include "frontend/load/sources.h"

// Fills the program's lists of methods, types and selectors, and closes the program: nothing more can be loaded.
void reach_program(Frontend *frontend);
