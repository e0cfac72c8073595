// Works out from its CIL what the getter of a feature switch returns. .NET ignores [FeatureSwitchDefinition], so
// nothing holds such a property to its switch's value, and some are its opposite.
#pragma once

#include "frontend/read/assembly.h"

enum { UNKNOWN_TRUTH = -1 };

// 0 or 1, given that the switch `name` has this value. Unknown if the getter does more than ask AppContext.TryGetSwitch
// for that switch and apply logic to the answer, by itself or through methods and `static readonly` fields.
int evaluate_switch_getter(const Assembly *assembly, Token getter, const char *name, bool is_on);
