// Some facts are known only once all of the program has been reached, yet they change how its code is imported. This
// gathers them, so that the driver can compile the program again if one is new.
#pragma once

#include "frontend/context.h"

// As frontend_add_findings.
bool add_findings(Frontend *frontend, Findings *findings, Arena *arena);
// Likewise for what the assemblies in an open program's cargo could do if they ran.
bool add_carried_findings(const Frontend *frontend, Findings *findings);
