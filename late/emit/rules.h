// The rules of .NET that no compiler's output breaks, and that the loader therefore does not check. A TypeBuilder's
// caller can break them. Each function gives the problem of the first that is broken, or null.
#pragma once

#include "frontend/load/sources.h"

// Those that the type's own rows must keep, so that the loader can read them.
const Problem *broken_row_rule(const Definition *definition);
// Those about its supertypes. The type and all of these must be finished.
const Problem *broken_inheritance_rule(Definition *definition);
// The loader takes a method to fit any that a generic supertype demands by its name. This compares their signatures,
// once the type has passed the loader's own checks.
const Problem *missing_generic_body(Definition *definition);
