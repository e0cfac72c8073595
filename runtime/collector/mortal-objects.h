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

void mortal_objects_trace(bool is_traced);
// Where the roots start that must be scanned now.
const void *start_of_roots(void);
// Clears their marks.
void mortal_objects_forget(void);
// No card tells what has been stored in them between slices, so each slice scans again all that are marked.
void requeue_marked_mortals(void);
// These two take an address for which is_traced_mortal holds. Several threads may mark at once.
void mark_mortal(uintptr_t address);
bool is_mortal_marked(uintptr_t address);
// A marked one that has not been given yet, or null.
const Object *next_mortal_to_scan(void);
void empty_dead_mortals(void);
