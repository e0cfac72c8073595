// Gives each selector one slot for all its types. Selectors that no type has in common may share a slot.
#pragma once

#include "backend/link/shake.h"

typedef struct MethodTables {
    uint32_t *slots;     // By the id of each selector's method.
    MethodList *by_type; // By id. A table ends at its last method and has null in unused slots.
} MethodTables;

MethodTables assign_selector_slots(Arena *arena, const Program *program, const DispatchList *dispatches);
