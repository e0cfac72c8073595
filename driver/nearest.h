// Finds the names that someone who mistyped one may have meant.
#pragma once

#include "base/vector.h"

// Up to three of the names, as in "'a', 'b' or 'c'": those with a part that takes the fewest edits to become `typed`,
// whatever the letter case. Empty if there are no names.
const char *nearest_names(Arena *arena, const char *typed, const StringList *names);
