// Satellite assemblies: the translations of an assembly's resources, in CULTURE/NAME.resources.dll.
#pragma once

#include "frontend/read/assembly.h"

// Opens each satellite of the assembly that .NET would find, beside the input or beside the assembly itself. It opens
// none if the program cannot name a culture.
void open_satellites(Assembly *assembly);
