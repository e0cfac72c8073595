// Most late methods run only a few times, so they first get quick code, without inlining or the main passes. That
// counts its calls and the rounds of its loops, and the first call after the count runs out compiles it again.
#pragma once

#include "ir/function.h"
#include "late/late.h"

// Optimising a method takes about as long as quick code loses in so many calls.
enum { QUICK_ROUNDS = 20000 };

// Readies a body that the early passes have left. Returns false, and changes nothing, if it is better optimised at
// once.
bool make_quick(Late *late, Function *function, LateCell *cell, Arena *scratch);
