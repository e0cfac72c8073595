// The names that arguments and locals have in the source: from metadata, and from the PDB.
#pragma once

#include "frontend/import/variables.h"

// Both give null if there is none. A position leaves out `this`, and an index counts it.
const char *parameter_name(const MethodDefinition *definition, uint32_t position);
const char *argument_name(const MethodDefinition *definition, uint32_t index);

// Gives the source's names to the IR's variables and slots. Call it right after they have been declared.
void name_variables(Builder *builder, const Variables *variables, const MethodDefinition *code);
// The Param row of a parameter, counted from 1, or of the result, which is 0. Zero if it has none.
Token parameter_row(const MethodDefinition *definition, uint32_t sequence);
