// Describes a program to debuggers, in DWARF 4. It is one unit, with the user's methods and the types that they use.
#pragma once

#include "backend/link/linker.h"

// Fills the debug sections of an arranged layout. Without a linker, it leaves the static fields out.
void describe_for_debuggers(const Linker *linker, Layout *layout);
