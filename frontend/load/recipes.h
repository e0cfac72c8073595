// A recipe names an instance of a method in text, so that another build can make it again even if the program has been
// edited. A profile has one for each method that was compiled late. docs/profiles.md has the form.
#pragma once

#include "frontend/load/sources.h"

// For a thunk, that of the method that it runs. Null if the method or one of its types exists only at run time.
const char *recipe_of(Arena *arena, const Method *method);
// Each overload that fits. A recipe that makes no sense, or names what is not there, gives none and is no error.
MethodList methods_of_recipe(Frontend *frontend, const char *recipe, Arena *arena);
