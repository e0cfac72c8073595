// Follows references. A marker sets an object's mark and queues it on its stack, and scans it when it comes off again.
#pragma once

#include "runtime/object.h"

enum { WORK_PER_OBJECT = 8, WORK_PER_CARD = 32, WORK_PER_FRAME = 16 };

// Young and full marking can both be under way, so each has a bit in a block's `needs_rescan`.
typedef enum MarkerKind { MARKER_YOUNG = 1, MARKER_FULL = 2 } MarkerKind;

typedef struct Marker {
    uintptr_t base;
    size_t size;
    uint64_t *marks;
    // An odd entry is one more than the address of a block, and stands for the rest of the array that runs through it.
    Object **bottom, **top, **end;
    size_t work; // Roughly how many words it has read, with each object counted as several.
    uint8_t kind;
    bool is_shared; // Other threads are setting marks in the same bitmap.
} Marker;

// The kinds of marker that have left an object for a rescan of its block, because the stack was full.
extern uint8_t overflowed_markers __attribute__((visibility("hidden")));

// A pointer to an object that cannot die is ignored, and so is null.
void marker_visit(Marker *marker, Object *object);
// Scans at least the bytes of an object from offset `from` up to `to`. Its type has references.
void marker_scan_part(Marker *marker, const Object *object, size_t from, size_t to);
// Scans the marked objects that start in a card.
void marker_scan_card(Marker *marker, size_t card_index);
// Scans up to so many entries of the stack, and says whether any are left.
bool marker_drain(Marker *marker, size_t most_entries);
// Queues entries that were on another marker's stack.
void marker_adopt(Marker *marker, Object *const *entries, size_t count);
