// Gives each selector one slot for all its types. Selectors that no type has in common may share a slot.
#pragma once

#include "backend/link/shake.h"

typedef struct MethodTables {
    uint32_t *slots;     // By the id of each selector's method.
    MethodList *by_type; // By id. A table ends at its last method and has null in unused slots.
    // Only for an open program.
    uint32_t *numbers;              // By the id of each selector's method.
    uint32_t *receiver_slot_counts; // By id, as EarlyType.slot_count.
    uint32_t most_slots;
} MethodTables;

MethodTables assign_selector_slots(Arena *arena, const Program *program, const Kept *kept);

// How many slots an object of the type needs for all selectors that it may get. `count_for` gives EarlyType.slot_count.
uint32_t count_needed_slots(const Type *type, uint32_t most_slots, uint32_t (*count_for)(void *context, const Type *),
                            void *context);
