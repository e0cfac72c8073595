// Gives the user's methods their lines and variables from the PDB, as far as the program's DebugLevel asks.
#pragma once

#include "frontend/import/variables.h"

// Call this right after the variables have been declared. It moves each variable that a debugger is to see into a slot.
void describe_source(Builder *builder, Variables *variables, const MethodDefinition *code);
// Once all is imported: warns of each PDB that could not be used, or that there was none.
void warn_of_missing_lines(Frontend *frontend);
