// Which methods a closed program still refers to, once calls have been inlined and made direct.
// The list may have more than the back end will keep, and never fewer.
#pragma once

#include "ir/function.h"

typedef struct Usage {
    MethodList methods; // Those with a body, in the order of program->reached.
    bool *is_used;      // By method id.
    bool *
        takes_addresses; // By the id of a selector's method: the program takes the addresses of the selector's targets.
} Usage;

// A program without exports, as one that was typed by hand is, uses all of its methods.
Usage find_usage(const Program *program, Arena *arena);
