#include "frontend/load/unfinished.h"

#include "frontend/load/definitions.h"
#include "frontend/load/loader.h"
#include "frontend/load/missing.h"
#include "frontend/load/types.h"

typedef struct Wait {
    Definition *definition;
    TypeList types; // Each comes after those of its parts that are here.
} Wait;

static Wait *wait_for(const Frontend *frontend, const Problem *problem) {
    return problem ? map_get(&frontend->loader->waits, (uintptr_t)problem) : NULL;
}

void await_definition(Definition *definition) {
    Assembly *assembly = definition->assembly;
    Frontend *frontend = assembly->frontend;
    const Type *type = definition->type;
    const Problem *problem = missing_type(assembly, assembly, type->name_space, type->name);
    type_source(type)->problem = problem;
    Wait *wait = NEW(frontend->arena, Wait);
    wait->definition = definition;
    map_put(frontend->arena, &frontend->loader->waits, (uintptr_t)problem, wait);
}

void await_parts(Frontend *frontend, Type *type) {
    Wait *wait = wait_for(frontend, type_source(type)->problem);
    if (wait) PUSH(frontend->arena, &wait->types, type);
}

Definition *awaited_by(const Frontend *frontend, const Problem *problem) {
    const Wait *wait = wait_for(frontend, problem);
    return wait ? wait->definition : NULL;
}

bool is_awaiting(const Frontend *frontend, const Problem *problem) {
    const Definition *definition = awaited_by(frontend, problem);
    return definition && is_unfinished(&definition->assembly->metadata, definition->token);
}

// A type with a problem has no interfaces or fields, so there is little to forget.
static void start_again(Type *type) {
    type_source(type)->problem = NULL;
    type->has_hierarchy = type->has_layout = false;
    type->base = NULL;
}

// The problem of a part that is still to be looked at is the one that has just passed.
static const Problem *lasting_problem(const Type *type, const Problem *passed) {
    const Type *head = type->definition ? type->definition : type->element;
    const Problem *problem = head ? type_source(head)->problem : NULL;
    if (problem == passed) problem = lasting_problem(head, passed);
    FOR_EACH (argument, &type->arguments) {
        if (!problem) problem = type_source(argument)->problem;
        if (problem == passed) problem = lasting_problem(argument, passed);
    }
    return problem;
}

void finish_definition(Definition *definition) {
    Frontend *frontend = definition->assembly->frontend;
    Type *type = definition->type;
    TypeSource *source = type_source(type);
    const Problem *passed = source->problem;
    uint32_t assumed_count = type->arguments.count;
    type->arguments = (TypeList){0};
    start_again(type);
    read_definition(definition);
    // Fields have been laid out, and instances made, on the word of the signatures.
    if (type->kind == TYPE_VALUE && source->is_named_as_class)
        source->problem = changed_kind(definition->assembly, type);
    if (assumed_count && assumed_count != type->arguments.count)
        source->problem = broken_rule(definition, "it was given the wrong number of type arguments");
    FOR_EACH (waiting, &wait_for(frontend, passed)->types) {
        start_again(waiting);
        type_source(waiting)->problem = lasting_problem(waiting, passed);
        if (waiting->definition) take_after_generic(waiting);
        check_element(frontend, waiting);
        await_parts(frontend, waiting);
    }
}
