// The archives that pencil carries. runtime/c-library/rules.mk makes them.
#pragma once

#include "backend/native/linked-code.h"

// Sets `archives` and `imports` to what a C compiler would link into such an output without being asked.
void add_built_in_archives(Arena *arena, LinkOptions *options);
