// Reachability finds the writes to `static readonly` fields only in the code that it reads. In an open program any
// other code may run too, so this looks through a whole assembly.
#pragma once

#include "frontend/load/sources.h"

// Whether the field's own assembly, outside its constructor, stores to a static of this name or takes its address.
bool is_exposed_static(const Field *field);
