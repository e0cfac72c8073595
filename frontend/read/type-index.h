// Finds the types of an assembly by their names. The index is built when it is first needed.
#pragma once

#include "frontend/read/assembly.h"

// The TypeDef or ExportedType with this name, or zero. `enclosing` is a TypeDef or zero.
Token assembly_type_token(Assembly *assembly, Token enclosing, const char *name_space, const char *name);
// For a TypeDef that has just been added to a growing assembly.
void index_new_type(Assembly *assembly, Token type, Token enclosing);
// Whether the core library has this public type. The stubs find such a type there, so they need no facade for it.
bool is_public_in_core(Frontend *frontend, const char *name_space, const char *name);
