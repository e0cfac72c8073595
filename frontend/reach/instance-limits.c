#include "frontend/reach/instance-limits.h"

#include "frontend/load/definitions.h"
#include "frontend/load/dispatch.h"
#include "frontend/reach/open-program.h"
#include "frontend/reach/reach-state.h"

enum {
    FEW_INSTANCES = 4,
    MOST_TYPE_INSTANCES = 12,     // Of one generic type, that generic code makes.
    MOST_TARGET_INSTANCES = 16,   // Of one generic virtual method.
    MOST_SELECTOR_INSTANCES = 32, // Likewise, as something to call.
    MOST_GENERIC_TARGETS = 64,    // Of one of those.
    MOST_CALLEE_INSTANCES = 64,   // Of one kind of method.
    MOST_UNSHARED_INSTANCES = 4,  // Likewise.
    // These count instructions, before inlining. A method counts as a few more.
    METHOD_WEIGHT = 8,
    FULL_PROGRAM = 1400000,     // From then on, only direct calls are followed.
    OVERFULL_PROGRAM = 2000000, // From then on, nothing is.
};

static uint32_t count_of(const Frontend *frontend, uint64_t kind) {
    return (uint32_t)(uintptr_t)map_get(&frontend->reach->instance_counts, kind);
}

// Counts one more instance of the kind, unless that would be too many.
static bool is_past_limit(Frontend *frontend, uint64_t kind, uint32_t most) {
    uintptr_t count = count_of(frontend, kind);
    if (count >= most) return true;
    map_put(frontend->arena, &frontend->reach->instance_counts, kind, (void *)(count + 1));
    return false;
}

// Lists that differ only in their reference types give the same.
static uint64_t add_shapes(uint64_t kind, const TypeList *arguments) {
    FOR_EACH (argument, arguments) {
        const Type *generic = argument->definition ? argument->definition : argument;
        kind = argument->storage == STORAGE_REF
                   ? hash_combine(kind, UINT32_MAX)
                   : add_shapes(hash_combine(kind, generic->id),
                                argument->definition ? &argument->arguments : &(TypeList){0});
    }
    return kind;
}

// What the instances of one method have in common if they would have the same machine code, but for its addresses.
static uint64_t kind_of(const Method *method) {
    const MethodDefinition *definition = method_definition(method);
    uint64_t kind = definition ? hash_combine(definition->owner->type->id, definition->token) : 0;
    return add_shapes(add_shapes(kind, &method->owner->arguments), &method->arguments);
}

// Each async method has a type of its own, and instances of the library's code that are as much a part of it.
static bool has_state_machine(const TypeList *arguments) {
    FOR_EACH (argument, arguments) {
        if (!argument->enclosing) continue;
        type_load_hierarchy(argument);
        if (argument->interfaces.count &&
            type_is_known(argument->interfaces.items[0], "System.Runtime.CompilerServices", "IAsyncStateMachine"))
            return true;
    }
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
    return !has_state_machine(&type->arguments) &&
           is_past_limit(frontend, (uintptr_t)type->definition, MOST_TYPE_INSTANCES);
}

static bool is_generic_virtual(const Method *method) {
    return method->arguments.count && !method_is_per_type_call(method);
}

bool leaves_selector_late(Frontend *frontend, const Method *method) {
    return has_limits(frontend->program) && is_generic_virtual(method) &&
           is_past_limit(frontend, (uintptr_t)method_definition(method) + 1, MOST_SELECTOR_INSTANCES);
}

bool is_too_wide(const Program *program, const Selector *selector) {
    return selector->targets.count == MOST_GENERIC_TARGETS && has_limits(program) &&
           is_generic_virtual(selector->method);
}

bool is_one_of_many(Frontend *frontend, const Method *target) {
    if (!has_limits(frontend->program) || !target->owner->definition || has_state_machine(&target->owner->arguments))
        return false;
    return is_past_limit(frontend, (uintptr_t)method_definition(target) + 2, FEW_INSTANCES);
}

bool leaves_target_late(Frontend *frontend, const Method *target) {
    if (!has_limits(frontend->program)) return false;
    if (frontend->reach->compiled_size > FULL_PROGRAM) return true;
    if (target->arguments.count)
        return is_past_limit(frontend, (uintptr_t)method_definition(target), MOST_TARGET_INSTANCES);
    return is_instance(target) && is_past_limit(frontend, kind_of(target), MOST_CALLEE_INSTANCES);
}

bool leaves_callee_late(Frontend *frontend, const Method *callee, bool is_pressing) {
    if (!has_limits(frontend->program) || !can_be_late(callee)) return false;
    if (frontend->reach->compiled_size > OVERFULL_PROGRAM) return true;
    return is_instance(callee) && is_past_limit(frontend, kind_of(callee), MOST_CALLEE_INSTANCES) && !is_pressing &&
           !has_state_machine(&callee->arguments);
}

bool prefers_sharing(const Frontend *frontend, const Method *callee) {
    return has_limits(frontend->program) && is_instance(callee) && frontend->options.late_share == NOTHING_LATE &&
           count_of(frontend, kind_of(callee)) >= MOST_UNSHARED_INSTANCES;
}

void count_compiled(Frontend *frontend, uint32_t instruction_count) {
    frontend->reach->compiled_size += METHOD_WEIGHT + instruction_count;
}

bool is_half_full(const Frontend *frontend) { return frontend->reach->compiled_size > FULL_PROGRAM / 2; }
