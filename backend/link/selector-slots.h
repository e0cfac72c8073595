// Gives each selector one slot for all its types. Selectors that no type has in common may share a slot.
#pragma once

#include "backend/link/shake.h"

// Sets the `slot` of each selector. The types of the targets have numbers below `type_count`.
// Returns the method table of each type, by number. A table ends at its last method and has null in unused slots.
MethodList *assign_selector_slots(Arena *arena, const DispatchList *dispatches, uint32_t type_count);
