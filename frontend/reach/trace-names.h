// The names that stack traces give to methods.
#pragma once

#include "frontend/load/loader.h"

// Fills in trace_assembly. Then it fills in trace_type and trace_name, or marks the method as hidden.
void name_for_traces(Frontend *frontend, Method *method);
// The library's methods start without their parameters, which would be a tenth of a small program. They are worth
// having in one that is built for debugging, or whose own code calls a method that hands it a trace.
bool gives_a_trace(const Method *method);
void add_parameters_to_traces(Frontend *frontend);
