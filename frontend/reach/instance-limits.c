#include "frontend/reach/instance-limits.h"

#include "frontend/reach/open-program.h"
#include "frontend/reach/reach-state.h"

enum {
    MOST_TYPE_INSTANCES = 48,
    MOST_TARGET_INSTANCES = 48,
};

// Counts one more instance of the definition, unless that would be too many.
static bool is_past_limit(Frontend *frontend, const void *definition, uint32_t most) {
    uint32_t *count = map_get(&frontend->reach->instance_counts, (uintptr_t)definition);
    if (!count)
        map_put(frontend->arena, &frontend->reach->instance_counts, (uintptr_t)definition,
                count = NEW(frontend->arena, uint32_t));
    if (*count >= most) return true;
    ++*count;
    return false;
}

// Code that is not generic names each instance itself, so it cannot multiply them.
static bool may_multiply(const Method *method) {
    return method && (method->arguments.count || method->owner->arguments.count);
}

// A kernel's interrupt handlers cannot wait for the compiler.
static bool has_limits(const Program *program) { return program->is_open && !program_target(program).is_privileged; }

bool leaves_type_late(Frontend *frontend, const Type *type, const Method *maker) {
    if (!has_limits(frontend->program) || !type->definition || !may_multiply(maker)) return false;
    return is_past_limit(frontend, type->definition, MOST_TYPE_INSTANCES);
}

bool leaves_target_late(Frontend *frontend, const Method *target) {
    if (!has_limits(frontend->program) || !target->arguments.count || !can_be_late(target)) return false;
    return is_past_limit(frontend, method_definition(target), MOST_TARGET_INSTANCES);
}
