#include "frontend/reach/instance-limits.h"

#include <stdlib.h>

#include "frontend/reach/open-program.h"
#include "frontend/reach/reach-state.h"

static uint32_t knob(const char *name, uint32_t value) { return getenv(name) ? (uint32_t)atoi(getenv(name)) : value; }
#define KNOB(name, value)                      \
    ({                                         \
        static uint32_t known;                 \
        if (!known) known = knob(name, value); \
        known;                                 \
    })
#define MOST_TYPE_INSTANCES KNOB("KT", 8)
#define MOST_TARGET_INSTANCES KNOB("KG", 8)
#define MOST_CALLEE_INSTANCES KNOB("KC", 32)
#define MOST_UNSHARED_INSTANCES KNOB("KS", 4)
#define FULL_PROGRAM KNOB("KF", 1000000)
enum { METHOD_WEIGHT = 8 };

static uint32_t count_of(const Frontend *frontend, const void *definition) {
    return (uint32_t)(uintptr_t)map_get(&frontend->reach->instance_counts, (uintptr_t)definition);
}

// Counts one more instance of the definition, unless that would be too many.
static bool is_past_limit(Frontend *frontend, const void *definition, uint32_t most) {
    uintptr_t count = count_of(frontend, definition);
    if (count >= most) return true;
    map_put(frontend->arena, &frontend->reach->instance_counts, (uintptr_t)definition, (void *)(count + 1));
    return false;
}

static bool is_instance(const Method *method) {
    return method && (method->arguments.count || method->owner->arguments.count);
}

// A kernel's interrupt handlers cannot wait for the compiler.
bool has_limits(const Program *program) { return program->is_open && !program_target(program).is_privileged; }

// Code that is not generic names each instance itself, so it cannot multiply them.
bool leaves_type_late(Frontend *frontend, const Type *type, const Method *maker) {
    if (!has_limits(frontend->program) || !type->definition || !is_instance(maker)) return false;
    return is_past_limit(frontend, type->definition, MOST_TYPE_INSTANCES);
}

bool leaves_target_late(Frontend *frontend, const Method *target) {
    if (!has_limits(frontend->program)) return false;
    if (frontend->reach->compiled_size > FULL_PROGRAM) return true;
    return is_instance(target) && method_definition(target) &&
           is_past_limit(frontend, method_definition(target),
                         target->arguments.count ? MOST_TARGET_INSTANCES : MOST_CALLEE_INSTANCES);
}

bool leaves_callee_late(Frontend *frontend, const Method *callee, bool is_pressing) {
    if (!has_limits(frontend->program) || !can_be_late(callee)) return false;
    if (frontend->reach->compiled_size > FULL_PROGRAM * 3 / 2) return true;
    return is_instance(callee) && is_past_limit(frontend, method_definition(callee), MOST_CALLEE_INSTANCES) &&
           !is_pressing;
}

bool prefers_sharing(const Frontend *frontend, const Method *callee) {
    return has_limits(frontend->program) && is_instance(callee) && frontend->options.late_share == NOTHING_LATE &&
           count_of(frontend, method_definition(callee)) >= MOST_UNSHARED_INSTANCES;
}

void count_compiled(Frontend *frontend, uint32_t instruction_count) {
    frontend->reach->compiled_size += METHOD_WEIGHT + instruction_count;
}

bool is_half_full(const Frontend *frontend) { return frontend->reach->compiled_size > FULL_PROGRAM / 2; }
