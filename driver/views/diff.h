// Which lines one listing has gained and lost since another.
#pragma once

#include "ir/text/listing.h"

typedef enum Change { LINE_KEPT, LINE_ADDED, LINE_REMOVED } Change;

typedef struct DiffLine {
    Change change;
    const Line *line; // The later listing's, unless it was removed.
} DiffLine;

typedef VECTOR(DiffLine) Diff;

// All lines of both, in order, with removed ones before those that replace them. A null `before` keeps every line.
Diff diff_listings(const Listing *before, const Listing *after, Arena *arena);
