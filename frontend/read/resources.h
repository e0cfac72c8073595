// The messages of a framework assembly, which its System.SR class reads from an embedded .resources file.
#pragma once

#include "frontend/read/assembly.h"

// The string for a key, or null. Both are string literals.
Data *assembly_message(Assembly *assembly, const Data *key);
