// Turns TypeDefs and TypeRefs into definitions, each with its type. None of these returns null: a type that is not
// found has a definition without members, and a problem.
#pragma once

#include "frontend/load/sources.h"

// For a TypeDef, as it is written. An alias stays an alias.
Definition *load_definition(Assembly *assembly, Token token);
// The part of that which needs all of the type's rows.
void read_definition(Definition *definition);
// For a TypeDef or a TypeRef, through forwarders and aliases.
Definition *resolve_definition(Assembly *assembly, Token token);
// `name` is as in metadata, such as System.Enum+EnumInfo`1.
Definition *find_definition(Assembly *assembly, const char *name);

// A type of the core library or, if its name starts with "Pencil.", of the stubs. If it is missing, that is an error.
Type *known_type(Frontend *frontend, const char *name);
Type *primitive_type(Frontend *frontend, ElementCode code);
// A class without members, whose use has this problem.
Type *new_unusable_type(Assembly *referrer, const char *name, const Problem *problem);
// Whether it is this type of the core library, or an instance of it.
bool type_is_known(const Type *type, const char *name_space, const char *name);
