// The names that stack traces give to methods.
#pragma once

#include "frontend/load/sources.h"

// Fills in trace_assembly. Then it fills in trace_type and trace_name, or marks the method as hidden.
void name_for_traces(Frontend *frontend, Method *method);
// Whether calling the method hands the caller a stack trace, or a frame of one.
bool gives_a_trace(const Method *method);
// The class library's methods are first named without their parameters, which would be a tenth of a small program. This
// adds them, for a program that is built for debugging or whose own code calls a method that gives a trace.
void add_parameters_to_traces(Frontend *frontend);
