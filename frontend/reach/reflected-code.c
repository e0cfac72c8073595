#include "frontend/reach/reflected-code.h"

#include "frontend/import/stack.h"
#include "frontend/load/definitions.h"
#include "frontend/load/parameters.h"
#include "frontend/load/recovery.h"
#include "frontend/load/types.h"
#include "frontend/reach/reach-state.h"
#include "frontend/reflection/requests.h"

// Of DynamicallyAccessedMemberTypes.
enum { WANTS_CONSTRUCTORS = 0x7, WANTS_METHODS = 0x8 };
enum { MOST_PLACES = 8 };

// What is wanted of the first few arguments of each kind.
typedef struct Wishes {
    uint8_t parameters[MOST_PLACES], type_parameters[MOST_PLACES], owner_parameters[MOST_PLACES];
} Wishes;

static uint8_t wish_of(const Metadata *metadata, Token row) {
    Cursor arguments;
    if (!row || !metadata_attribute(metadata, row, "DynamicallyAccessedMembersAttribute", &arguments)) return 0;
    uint8_t members = cursor_u8(&arguments);
    // A wish for every member comes from code that only passes a type on, and says nothing of what will run.
    return members == UINT8_MAX ? WANTS_CONSTRUCTORS : members & (WANTS_CONSTRUCTORS | WANTS_METHODS);
}

static void read_generic_wishes(const Metadata *metadata, Token owner, uint8_t *wishes) {
    FOR_EACH_ROW (row, metadata_find(metadata, TABLE_GENERIC_PARAM, GENERIC_PARAM_OWNER, owner)) {
        uint32_t place = metadata_cell(metadata, row, GENERIC_PARAM_NUMBER);
        if (place < MOST_PLACES) wishes[place] = wish_of(metadata, row);
    }
}

static const Wishes *wishes_of(Frontend *frontend, const Method *method) {
    const MethodDefinition *definition = method_definition(method);
    Wishes *wishes = map_get(&frontend->reach->wishes, (uintptr_t)definition);
    if (wishes) return wishes;
    const Metadata *metadata = &definition->owner->assembly->metadata;
    map_put(frontend->arena, &frontend->reach->wishes, (uintptr_t)definition, wishes = NEW(frontend->arena, Wishes));
    if (method->arguments.count) read_generic_wishes(metadata, definition->token, wishes->type_parameters);
    if (method->owner->definition) read_generic_wishes(metadata, definition->owner->token, wishes->owner_parameters);
    uint32_t first = !(method->flags & METHOD_IS_STATIC);
    for (uint32_t i = first; i < method->parameters.count && i < MOST_PLACES; i++)
        if (type_is_known(method->parameters.items[i], "System", "Type"))
            wishes->parameters[i] = wish_of(metadata, parameter_row(definition, i - first + 1));
    return wishes;
}

static bool has_generic_interface(const Type *type) {
    FOR_EACH (interface, &type->interfaces)
        if (interface->definition) return true;
    return false;
}

// Whoever calls through a generic interface is mostly an instance that reflection has made, which no search finds.
static bool is_wanted(const Method *method, uint8_t wish) {
    uint16_t flags = method_definition(method)->flags;
    if (!strcmp(method->name, ".ctor")) return wish & WANTS_CONSTRUCTORS;
    if ((wish & WANTS_METHODS) && (flags & MEMBER_ACCESS_MASK) == MEMBER_PUBLIC) return true;
    return (flags & METHOD_VIRTUAL) && has_generic_interface(method->owner);
}

static void grant(Frontend *frontend, Type *type, uint8_t wish, MethodList *methods, Arena *arena);

// A container closes an open type, such as Logger<>, with the arguments of the interface that it is asked for.
static void try_to_serve(Frontend *frontend, const Type *open, const Type *interface, MethodList *methods,
                         Arena *arena) {
    enum { DEEPEST_SERVICE = 3 };
    if (open->arguments.count != interface->arguments.count || interface->depth > DEEPEST_SERVICE) return;
    Type *pattern = open_instance(frontend, type_definition(open));
    type_load_hierarchy(pattern);
    FOR_EACH (served, &pattern->interfaces) {
        if (served->definition != interface->definition) continue;
        Type *service = instantiate_type(frontend, type_definition(open), interface->arguments.items);
        if (type_is_assignable(service, (Type *)interface))
            grant(frontend, service, WANTS_CONSTRUCTORS, methods, arena);
    }
}

// Gives whether any of the wish is new for the type.
static bool note_wish(Frontend *frontend, const Type *type, uint8_t wish) {
    uintptr_t granted = wish ? (uintptr_t)map_get(&frontend->reach->granted, type->id) : 0;
    if (wish & ~granted) map_put(frontend->arena, &frontend->reach->granted, type->id, (void *)(granted | wish));
    return wish & ~granted;
}

static void want_parameters(Frontend *frontend, const Method *constructor, MethodList *methods, Arena *arena) {
    ReachState *state = frontend->reach;
    FOR_EACH (type, &constructor->parameters) {
        if (type->kind != TYPE_INTERFACE || !type->definition || !note_wish(frontend, type, WANTS_CONSTRUCTORS))
            continue;
        PUSH(frontend->arena, &state->wanted_interfaces, type);
        FOR_EACH (open, &state->open_services) try_to_serve(frontend, open, type, methods, arena);
    }
}

static void grant(Frontend *frontend, Type *type, uint8_t wish, MethodList *methods, Arena *arena) {
    ReachState *state = frontend->reach;
    if (type->kind != TYPE_CLASS || (type->flags & TYPE_IS_ABSTRACT) || type_source(type)->problem ||
        type_definition(type)->assembly == frontend->core || !note_wish(frontend, type, wish))
        return;
    if (type->flags & TYPE_IS_OPEN) {
        PUSH(frontend->arena, &state->open_services, type);
        FOR_EACH (interface, &state->wanted_interfaces) try_to_serve(frontend, type, interface, methods, arena);
        return;
    }
    type_load_hierarchy(type);
    MethodList all = compilable_methods(frontend, type, arena);
    FOR_EACH (method, &all) {
        if (!is_wanted(method, wish)) continue;
        PUSH(arena, methods, method);
        if (!strcmp(method->name, ".ctor")) want_parameters(frontend, method, methods, arena);
    }
}

static bool passes_a_type(const Instruction *call) {
    for (uint32_t i = 0; i < call->source_count; i++)
        if (call->sources[i]->kind == LOCATION_TYPE) return true;
    return false;
}

MethodList find_reflected_methods(Frontend *frontend, const Instruction *call, Arena *arena) {
    MethodList methods = {0};
    const Method *callee = call->method;
    if (method_source(callee)->kind != METHOD_DEFINED || !method_definition(callee) || has_failed(frontend) ||
        (!callee->arguments.count && !callee->owner->definition && !passes_a_type(call)))
        return methods;
    const Wishes *wishes = wishes_of(frontend, callee);
    uint32_t position = 0;
    for (uint32_t i = 0; i < MOST_PLACES; i++) {
        if (i < callee->arguments.count)
            grant(frontend, callee->arguments.items[i], wishes->type_parameters[i], &methods, arena);
        if (i < callee->owner->arguments.count)
            grant(frontend, callee->owner->arguments.items[i], wishes->owner_parameters[i], &methods, arena);
        if (i >= callee->parameters.count || position >= call->source_count) continue;
        if (call->sources[position]->kind == LOCATION_TYPE)
            grant(frontend, call->sources[position]->handle, wishes->parameters[i], &methods, arena);
        position += is_spread(callee->parameters.items[i]) ? part_count(callee->parameters.items[i]) : 1;
    }
    // A type that is damaged matters only if it is used.
    if (has_failed(frontend)) methods.count = 0;
    recover(frontend);
    return methods;
}

MethodList find_own_methods(Frontend *frontend, Arena *arena) {
    MethodList methods = {0};
    const Metadata *metadata = &frontend->input->metadata;
    // The first type holds the module's global members.
    for (uint32_t row = 2; row <= metadata_row_count(metadata, TABLE_TYPE_DEF); row++) {
        Type *type = load_definition(frontend->input, token_new(TABLE_TYPE_DEF, row))->type;
        MethodList own = has_failed(frontend) ? (MethodList){0} : compilable_methods(frontend, type, arena);
        for (uint32_t i = 0; i < own.count && !has_failed(frontend); i++) PUSH(arena, &methods, own.items[i]);
        recover(frontend);
    }
    return methods;
}
