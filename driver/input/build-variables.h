// Which variables of the environment can reach a build. MSBuild makes each a property, whatever its letter case, so
// one matters if any file of the project or the SDK mentions its name.
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "base/vector.h"

// It starts zeroed but for the list's arena.
typedef struct VariableNames {
    Buffer list; // In lower case, each followed by a space. One that ends in `*` is a prefix.
    BytesMap known;
} VariableNames;

void add_variable_name(VariableNames *names, const char *name, size_t length);
// Adds each name that follows the mark in the text, such as the `$(` of `$(Version)`.
void add_mentioned_variables(VariableNames *names, const char *text, const char *mark);
// Adds those that the .props and .targets files under an SDK's folder mention. Left out are those that differ from
// shell to shell and play no part in what the SDK compiles, such as LANGUAGE and USERNAME.
void add_variables_of_sdk(VariableNames *names, const char *folder);

// Those of the environment that are on the list, as NAME=VALUE, sorted.
StringList variables_named(Arena *arena, const char *list);
// As MSBuild compares names.
char *lower_case(Arena *arena, const char *text, size_t length);
