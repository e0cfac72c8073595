// Sections and symbols that the linker makes, once all objects are loaded.
#pragma once

#include "backend/native/linked-state.h"

// Destructors are handed to this function, so it must have been loaded.
#define AT_EXIT_SYMBOL "atexit"

// Gives room to common symbols, joins the sections that __start_NAME and __stop_NAME enclose, and lays out the
// thread-local variables. Returns the symbol of the LinkedStart of abi/linked-start.h.
const RuntimeSymbol *make_sections(LinkedCode *linked, Runtime *runtime);
