// What reachability tells the user about code that can run but that pencil cannot compile.
#pragma once

#include "frontend/reflection/proof.h"

// `message` is the string of an `unsupported` instruction in `method`. Each is reported once, with a chain of calls.
void report_problem(Frontend *frontend, const Method *method, const Data *message);
// These two open the program, or warn if it has to stay closed. `what` is as for new_late_problem.
void report_need(Frontend *frontend, const Method *method, const char *what);
void report_unproved_call(Frontend *frontend, const UnprovedCall *call);
// Leaves a newly reached method to the late compiler if it is too far down a chain of ever larger instances of one
// definition.
void cut_generic_recursion(Frontend *frontend, Method *method);
// For a static file, after reachability: warns of the program's own calls that would load a native library.
void report_library_loads(Frontend *frontend);
