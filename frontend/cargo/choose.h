// Chooses the assemblies that an open program carries.
#pragma once

#include "frontend/read/assembly.h"

typedef VECTOR(Assembly *) AssemblyList;

typedef struct Choice {
    AssemblyList carried;
    Map is_in_use; // By Assembly: the program has reached one of its methods, or made an object of one of its types.
    StringList left_behind; // The names of the rest of the framework.
} Choice;

// Gives each its cargo_number, which is its place among the carried. A name given to --carry that means nothing is an
// error.
Choice choose_cargo(Frontend *frontend);
