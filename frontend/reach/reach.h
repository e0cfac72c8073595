// Finds all that can run, from the exports of the stubs: rapid type analysis over bodies that are already folded.
// A virtual method is reached when its selector is called and its type is constructed.
#pragma once

#include "frontend/load/loader.h"

// Fills the program's lists, and closes it.
void reach_program(Frontend *frontend);
