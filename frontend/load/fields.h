// Loads fields, and gives statics their storage.
#pragma once

#include "frontend/load/sources.h"

// For a row of the owner's definition. An instance field has its offset once the owner is laid out.
Field *load_field(Frontend *frontend, Type *owner, Token token);
// Makes it ready for use, unless it has a problem.
Field *prepare_field(Frontend *frontend, Field *field);
// For a Field or a MemberRef. The field is ready for use, unless it has a problem.
Field *resolve_field(Assembly *assembly, Token token, Scope scope);
// A field that the owner declares, ready for use. If it is missing, that is an error.
Field *known_field(Frontend *frontend, Type *owner, const char *name);
// The row with this name and, unless it is null, this type in terms of placeholders. Zero if there is none.
Token find_field(const Definition *definition, const char *name, const Type *open_type);
