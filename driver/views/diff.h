// Which lines one listing has gained and lost since another.
#pragma once

#include "ir/text/listing.h"

typedef enum Change { LINE_KEPT, LINE_ADDED, LINE_REMOVED } Change;

typedef struct DiffLine {
    Change change;
    const Line *line;    // The later listing's, unless it was removed.
    const Line *earlier; // Of a line that was kept: the earlier listing's.
} DiffLine;

typedef VECTOR(DiffLine) Diff;

// Two lines count as the same if their keys are.
typedef const char *LineKey(const Line *line, Arena *arena);

const char *line_text(const Line *line, Arena *arena);
// For a key that has a number besides the text.
const char *numbered_text(const Line *line, uint32_t number, Arena *arena);

// All lines of both, in order, with removed ones before those that replace them.
Diff diff_listings(const Listing *before, const Listing *after, LineKey *key_of, Arena *arena);
