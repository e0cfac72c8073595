// The rules of ECMA-335 II about overriding, fields, layouts and constraints, for which .NET refuses to load a type.
// A compiler keeps most of them, but hand-written CIL and a change in another assembly can break them.
#pragma once

#include "frontend/load/sources.h"

// Each gives the first rule that is broken, or null. The definition's hierarchy is loaded.
const Problem *broken_definition_rule(Definition *definition);
const Problem *broken_type_constraint(Frontend *frontend, const Type *instance);
const Problem *broken_method_constraint(Frontend *frontend, const Method *method);
