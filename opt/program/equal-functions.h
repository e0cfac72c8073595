// Finds the methods that can share one body: their structure is equal, their callees can share one in turn, and no
// stack trace could tell them apart. The first of such a group represents the others.
#pragma once

#include "opt/program/used-methods.h"

// By method id: the method's representative, or null if the method is the first of its group.
Method **find_representatives(const Program *program, const Usage *usage, uint32_t thread_count, Arena *arena);
