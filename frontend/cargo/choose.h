// Chooses the assemblies that an open program carries.
#pragma once

#include "frontend/read/assembly.h"

typedef VECTOR(Assembly *) AssemblyList;

// Gives each its cargo_number, which is its place in the result. A name given to --carry that means nothing is an
// error.
AssemblyList choose_cargo(Frontend *frontend);
