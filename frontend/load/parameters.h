// What metadata says about the parameters of a method, beyond their types.
#pragma once

#include "frontend/load/sources.h"

// The Param row of a parameter, counted from 1, or of the result, which is 0. Zero if it has none.
Token parameter_row(const MethodDefinition *definition, uint32_t sequence);
// Both give null if there is none. A position leaves out `this`, and an index counts it.
const char *parameter_name(const MethodDefinition *definition, uint32_t position);
const char *argument_name(const MethodDefinition *definition, uint32_t index);
