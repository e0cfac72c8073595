// What reachability tells the user about code that can run but that pencil cannot compile.
#pragma once

#include "frontend/load/sources.h"

// `message` is the string of an `unsupported` instruction in `method`. Each is reported once, with a chain of calls.
void report_problem(Frontend *frontend, const Method *method, const Data *message);
// `method` does what a closed program may not be able to. This opens the program, or warns if it has to stay closed.
void need_late_compiler(Frontend *frontend, const Method *method, const char *what);
// Gives a newly reached method a problem if it is too far down a chain of ever larger instances of one definition.
void cut_generic_recursion(Frontend *frontend, Method *method);
