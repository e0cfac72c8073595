// Which P/Invokes bind to the linked code.
#pragma once

#include "backend/native/linked-state.h"

// The function that a linked symbol means, loaded or not. Null if it does not bind.
const NativeSymbol *invoked_function(const LinkedCode *linked, const char *symbol);
