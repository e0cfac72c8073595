// Satellite assemblies: the translations of an assembly's resources, in CULTURE/NAME.resources.dll.
#pragma once

#include "frontend/read/assembly.h"

// Opens each that .NET would find, beside the input or beside the assembly, unless the program can name no culture.
void open_satellites(Assembly *assembly);
