// The rare things that only the closed program shows, and that change how any method is imported.
#pragma once

#include "frontend/context.h"

// As frontend_add_findings.
bool add_findings(Frontend *frontend, Findings *findings, Arena *arena);
