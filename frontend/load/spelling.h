// Says what the stable names of types, methods and statics are made of.
#pragma once

#include "frontend/load/sources.h"

// What comes from an assembly that is not in the cargo has no name, and nor has a method that the compiler generates.
extern const Speller metadata_speller;
