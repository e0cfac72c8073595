// The names that arguments and locals have in the source: from metadata, and from the PDB.
#pragma once

#include "frontend/import/variables.h"

// Gives the source's names to the IR's variables and slots. Call it right after they have been declared.
void name_variables(Builder *builder, const Variables *variables, const MethodDefinition *code);
