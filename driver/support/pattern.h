// Matches a PATTERN of the command line with the C# name of a method or type.
#pragma once

#include "ir/type.h"

// An exact match is a part of the name. A loose one is a part of it as the source spells it: `Stack<T>.Push` or
// `Stack.Push` for `Stack<int>.Push`, or `Account.Balance` for its getter.
// Loose matches count only where there is no exact one.
typedef enum Match { MATCH_NONE, MATCH_LOOSE, MATCH_EXACT } Match;

Match match_pattern(const char *pattern, const char *name, Arena *scratch);
// With the name that is displayed, or with that in metadata, as a stack trace has it.
Match match_method(const char *pattern, const Method *method, Arena *scratch);
