// What reachability does differently for an open program, whose late compiler makes whatever is left out.
#pragma once

#include "frontend/load/sources.h"

// Adds the stubs that the late compiler calls to the program's exports.
void add_late_exports(Frontend *frontend);
// Whether the options or the stubs ask for this method to be left to the late compiler.
bool is_forced_late(const Frontend *frontend, const Method *method);
// Whether the late compiler could be told which method this is, and a call of it would find a thread that is ready.
bool can_be_late(const Method *method);
// Packs the cargo, and drops the bodies that were imported only to be looked at.
void finish_open_program(Frontend *frontend);
