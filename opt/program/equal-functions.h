// Finds the methods that can share one body: their structure is equal, their callees are twins in turn, and no stack
// trace could tell them apart.
#pragma once

#include "opt/program/used-methods.h"

// By method id: the first used method that is its twin, or null if it is that one itself.
Method **find_twins(const Program *program, const Usage *usage, uint32_t thread_count, Arena *arena);
