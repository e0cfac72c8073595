// Puts a copy of a callee's body in the place of a call.
#pragma once

#include "ir/function.h"

// Whether the call's arguments and results have the storages that the body expects.
bool call_fits_body(const Instruction *call, uint32_t argument_count, const Function *body);

// The copy runs under the call's handlers, and its inline sites lead to the call. Results arrive through moves or
// phis. If the callee has no `return`, what followed the call is left unreachable.
void replace_call_with_body(Function *function, Instruction *call, const Function *callee, Arena *scratch);
