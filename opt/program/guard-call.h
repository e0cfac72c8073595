// Replaces a virtual or indirect call by a chain of tests, each of which leads to a direct call of one target.
#pragma once

#include "ir/function.h"

enum { MOST_GUARDED_TARGETS = 3 };

typedef struct Guard {
    Instruction *call;
    Target targets[MOST_GUARDED_TARGETS]; // For an indirect call, they have no types.
    uint16_t odds[MOST_GUARDED_TARGETS];  // Of each test, if they are known.
    uint32_t count;
    bool is_complete; // There is no other target, so the last needs no test. Otherwise the call ends the chain.
} Guard;

// Keeps SSA. Without odds the call that remains is cold, and with them it is marked. So it is not guarded again.
void guard_call(Function *function, const Guard *guard);
