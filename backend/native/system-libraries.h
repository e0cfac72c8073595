// The libraries that the runtime loads when it first needs them. Their archives can take their place.
#pragma once

#include "backend/native/linked-state.h"

#define ZLIB_SCOPE "zlib"

// Where one of the runtime's symbols is in the linked code.
typedef struct Substitute {
    const char *scope, *name; // No name if the symbol keeps its meaning.
    const char *lack;         // If set, the output cannot have the symbol at all. It says what to do.
} Substitute;

// Sets `icu_suffix`.
void look_for_icu(LinkedCode *linked);
Substitute substitute_for(const LinkedCode *linked, const RuntimeSymbol *symbol);
