// What the settings of the program's runtimeconfig.json, and its target, say about it.
#pragma once

#include "frontend/context.h"

// Whether the setting has this value, in any letter case. Of two settings with one name, the first counts.
bool is_switch_set(const Frontend *frontend, const char *name, const char *value);
// Whether this switch of culture-switches.h is on, or the target has no cultures anyway.
bool is_invariant_by(const Frontend *frontend, const char *name);
// Whether the program is built without cultures.
bool lacks_cultures(const Frontend *frontend);
// Whether the settings let the program have a culture other than the invariant one, if only in name.
bool may_name_cultures(const Frontend *frontend);
