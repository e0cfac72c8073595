// The objects that were built with the program and that it can drop. A young collection takes them all for roots. A
// full one traces them like any other, and then empties those that it has not reached, so that they keep nothing alive.
#pragma once

#include "runtime/object.h"

typedef struct MortalObjects {
    uintptr_t start;
    size_t traced_size; // Zero in a young collection.
    uint32_t waiting;   // The link to the first that is marked and not yet scanned.
} MortalObjects;

extern MortalObjects mortal_objects __attribute__((visibility("hidden")));

static inline bool is_traced_mortal(uintptr_t address) {
    return address - mortal_objects.start < mortal_objects.traced_size;
}

// Gives the start of the roots that this collection must scan.
const void *mortal_objects_begin(bool is_full);
// These two take an address for which is_traced_mortal holds.
void mark_mortal(uintptr_t address);
bool is_mortal_marked(uintptr_t address);
// A marked one that has not been given yet, or null.
const Object *next_mortal_to_scan(void);
void empty_dead_mortals(void);
