// Finds the code of the class library that runs only once an EventListener is there. Most open programs never have
// one, so they leave that code to the late compiler.
#pragma once

#include "ir/function.h"

// Whether each block, by id, can run while no event source is enabled.
bool *find_blocks_without_listener(Arena *arena, const Function *function);
// For the methods that no test of IsEnabled is seen to guard.
bool needs_a_listener(const Method *method);
