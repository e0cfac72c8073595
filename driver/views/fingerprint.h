// Tells whether a function has been touched, far more quickly than listing it would.
#pragma once

#include "ir/function.h"

// A hash of the bytes of all its parts. Those hold addresses, so a copy has another.
uint64_t fingerprint_of(const Function *function);
