#include "frontend/settings.h"

#include <string.h>
#include <strings.h>

#include "frontend/culture-switches.h"

bool is_switch_set(const Frontend *frontend, const char *name, const char *value) {
    FOR_EACH (setting, &frontend->options.switches)
        if (!strcmp(setting.name, name)) return !strcasecmp(setting.value, value);
    return false;
}

// Kernels have no cultures, whatever their switches say.
bool is_invariant_by(const Frontend *frontend, const char *name) {
    return !program_target(frontend->program).has_files || is_switch_set(frontend, name, "true");
}

bool lacks_cultures(const Frontend *frontend) { return is_invariant_by(frontend, INVARIANT_SWITCH); }

bool may_name_cultures(const Frontend *frontend) {
    // The environment can overrule PredefinedCulturesOnly, so only --invariant settles that no culture is ever named.
    return !is_invariant_by(frontend, FINAL_INVARIANT_SWITCH) ||
           is_switch_set(frontend, "System.Globalization.PredefinedCulturesOnly", "false");
}
