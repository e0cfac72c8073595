// Loads what a type derives from and implements.
#pragma once

#include "frontend/load/sources.h"

// As Loader.load_hierarchy. A type whose base or interface has a problem takes it on.
void load_hierarchy(void *context, Type *type);
// The type itself or the base of it that has this definition, or null.
Type *find_ancestor(Type *type, const Definition *definition);
