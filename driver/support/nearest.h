// Finds the names that someone who mistyped one may have meant.
#pragma once

#include "base/vector.h"

// As in ". Did you mean 'a', 'b' or 'c'?", to follow an error: up to three names with a part that takes the fewest
// edits to become `typed`, whatever the letter case. The first `favoured_count` names win ties, and near misses.
// Empty if there are no names.
const char *suggest_names(Arena *arena, const char *typed, const StringList *names, uint32_t favoured_count);
// Likewise, but only those that a slip of the hand explains.
const char *suggest_near_names(Arena *arena, const char *typed, const StringList *names);
