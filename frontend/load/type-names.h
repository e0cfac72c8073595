// Finds types by the names that reflection gives them, in text and in the values of custom attributes.
#pragma once

#include "frontend/load/sources.h"

// Takes a name like "System.Collections.Generic.List`1[[Order, Shop]], System.Runtime". Null if no type has it.
// A name without an assembly is looked for in `context`, then in the core library.
Type *find_type_by_name(Assembly *context, const char *name);
// Adds the types that the value of a custom attribute names (ECMA-335 II.23.3), or has enums or arrays of.
void attribute_value_types(Assembly *assembly, Cursor value, const Method *constructor, TypeList *types);
