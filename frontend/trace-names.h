// The names that stack traces give to methods.
#pragma once

#include "frontend/loader.h"

// Fills in trace_type and trace_name, or marks the method as hidden.
void name_for_traces(Frontend *frontend, Method *method);
