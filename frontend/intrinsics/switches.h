// The settings of a program's runtimeconfig.json. AppContext gives them all to the program, and a property with a
// [FeatureSwitchDefinition] becomes a constant, so that the code which it guards is left out.
#pragma once

#include "frontend/intrinsics/intrinsics.h"

extern const Intrinsic switch_intrinsics[];

// Null unless the method is the getter of such a property, its switch is set to true or false, and its result is known.
const Intrinsic *find_feature_switch(Frontend *frontend, const MethodDefinition *method);
