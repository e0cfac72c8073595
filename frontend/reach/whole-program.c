// What the markers, the proof, the catalog and the user's requests add to the program, and what is left to do at the
// end.
#include "frontend/reach/search.h"

#include "frontend/bodies.h"
#include "frontend/import/thunks.h"
#include "frontend/load/definitions.h"
#include "frontend/load/methods.h"
#include "frontend/load/trace-names.h"
#include "frontend/load/types.h"
#include "frontend/reach/problems.h"

// Returns whether the marker has been reached. If it has, it becomes the cause of whatever is reached next.
static bool blame_marker(Reach *reach, Marker marker) {
    reach->current = reach->markers[marker];
    return reach->current != NULL;
}

static void add_runnable_initializer(Reach *reach, Type *type) {
    FOR_EACH (known, &reach->initialized)
        if (known == type) return;
    if (!type->startup->constructor) type->startup->constructor = static_constructor(reach->frontend, type);
    if (!type->startup->constructor) return;
    PUSH(reach->arena, &reach->initialized, type);
    reach_initializer(reach, type);
}

static void add_visible_type(Reach *reach, TypeList *types, Map *seen, Type *type) {
    if (!type || map_get(seen, type->id) || (type->flags & TYPE_IS_OPEN)) return;
    map_put(&reach->scratch, seen, type->id, type);
    PUSH(&reach->scratch, types, type);
}

// The types that the program can get hold of: those that it names, makes or has in its catalog, and the bases, type
// arguments and elements of these.
static TypeList visible_types(Reach *reach) {
    TypeList types = {0};
    Map seen = {0};
    FOR_EACH (type, &reach->named) add_visible_type(reach, &types, &seen, type);
    FOR_EACH (type, &reach->program->constructed) add_visible_type(reach, &types, &seen, type);
    if (reach->reflection)
        FOR_EACH (type, reflection_types(reach->reflection)) add_visible_type(reach, &types, &seen, type);
    FOR_EACH (type, &types) {
        add_visible_type(reach, &types, &seen, type->base);
        add_visible_type(reach, &types, &seen, type->element);
        FOR_EACH (argument, &type->arguments) add_visible_type(reach, &types, &seen, argument);
    }
    return types;
}

static Method *reflection_entry_point(Frontend *frontend) {
    return known_method(frontend, "Pencil.LoadedTypeQueries", "Make", 0, NULL);
}

static void apply_to_visible_types(Reach *reach) {
    bool runs_constructors = reach->runs_any_constructor && reach->markers[RUNS_STATIC_CONSTRUCTORS];
    if (!runs_constructors && !reach->markers[MAY_BOX_ENUMS] && !reach->demands.lists_any_enum) return;
    TypeList types = visible_types(reach);
    FOR_EACH (type, &types) {
        type_load_hierarchy(type);
        if (runs_constructors && type_definition(type) && !type_definition(type)->assembly->is_framework &&
            blame_marker(reach, RUNS_STATIC_CONSTRUCTORS))
            add_runnable_initializer(reach, type);
        if (!(type->flags & TYPE_IS_ENUM)) continue;
        if (blame_marker(reach, MAY_BOX_ENUMS)) construct_if_possible(reach, type);
        if (reach->demands.lists_any_enum && blame_marker(reach, MAY_MAKE_ARRAYS))
            construct_if_possible(reach, vector_type(reach->frontend, type));
    }
}

// Adds what each marker that has been reached says that the stubs may do with the types that are known by now.
static void apply_markers(Reach *reach) {
    const Demands *demands = &reach->demands;
    // Only the catalog has the interfaces of an open type, and the constraints of its parameters.
    if (reach->has_open_types && reach->relates_types && blame_marker(reach, ASKS_FOR_REFLECTION))
        reach_method(reach, reflection_entry_point(reach->frontend));
    FOR_EACH (type, &demands->objects) {
        blame_marker(reach, type_is_array(type) ? MAY_MAKE_ARRAYS : MAY_MAKE_OBJECTS);
        type->use->is_named_by_user = true;
        construct_if_possible(reach, type);
    }
    bool makes_named_types = demands->makes_named_types || demands->is_unbounded || reach->program->is_open;
    FOR_EACH (type, &reach->named) {
        if (!type->use->is_named_by_user) continue;
        if (blame_marker(reach, RUNS_STATIC_CONSTRUCTORS)) add_runnable_initializer(reach, type);
        if ((type->flags & TYPE_IS_ENUM) && blame_marker(reach, MAY_BOX_ENUMS)) construct_if_possible(reach, type);
        if (!makes_named_types) continue;
        if (blame_marker(reach, MAY_MAKE_OBJECTS)) construct_if_possible(reach, type);
        if (blame_marker(reach, MAY_MAKE_ARRAYS)) construct_if_possible(reach, vector_type(reach->frontend, type));
    }
    // Few arrays ever have an element boxed, so an open program leaves the methods of those boxes to the late compiler.
    if (reach->program->is_open) return;
    apply_to_visible_types(reach);
    FOR_EACH (type, &reach->program->constructed) {
        if (type_is_array(type) && type->element->kind == TYPE_VALUE && blame_marker(reach, MAY_BOX_ELEMENTS))
            construct_if_possible(reach, type->element);
    }
}

// Late code may read any static, and cannot run a constructor again that has run at build time.
static void reach_prebuilt_statics(Reach *reach) {
    FOR_EACH (field, &reach->program->statics)
        if (is_prebuilt_static(field)) reach_data(reach, field->data);
}

// Imports and scans again each body that rested on something now known to be false. Returns whether there was one.
static bool scan_stale_bodies(Reach *reach) {
    MethodList stale = drop_stale_bodies(reach->frontend);
    FOR_EACH (method, &stale)
        if (reach->reflection) reflection_forget_body(reach->reflection, method);
    FOR_EACH (method, &stale)
        if (method->flags & METHOD_IS_REACHED) scan_method(reach, method);
    scan_data(reach);
    return stale.count && !has_failed(reach->frontend);
}

void try_proof(Reach *reach) {
    if (reach->program->is_open || !needs_proof(reach->markers)) return;
    arena_reset(&reach->proof_arena);
    MethodList invoked = {0};
    if (reach->reflection)
        FOR_EACH (method, reflection_code(reach->reflection)) PUSH(&reach->proof_arena, &invoked, method);
    FOR_EACH (type, &reach->initialized) PUSH(&reach->proof_arena, &invoked, type->startup->constructor);
    Proof proof = prove_closed(reach->frontend, reach->markers, &invoked, &reach->proof_arena);
    FOR_EACH (call, &proof.unproved) report_unproved_call(reach->frontend, &call);
    reach->demands = proof.demands;
}

static void fill_catalog(Reach *reach) {
    if (!blame_marker(reach, USES_CATALOG)) return;
    Frontend *frontend = reach->frontend;
    if (!reach->reflection) reach->reflection = reflection_new(frontend, reach->markers, &reach->named);
    frontend->reach->is_speculating = true;
    ReflectionNeeds needs = reflection_advance(reach->reflection, &reach->demands);
    FOR_EACH (method, &needs.methods) reach_method(reach, method);
    FOR_EACH (type, &needs.objects) construct_if_possible(reach, type);
    if (reach->markers[ASKS_FOR_REFLECTION]) reach_method(reach, reflection_entry_point(frontend));
}

// What the user asks to keep is compiled ahead of time in an open program, as far as it needs no type arguments.
static void reach_requests(Reach *reach) {
    find_requests(reach->frontend, &reach->requests);
    reach->frontend->reach->is_speculating = true;
    reach->current = NULL;
    while (reach->next_request < reach->requests.types.count) {
        Type *type = reach->requests.types.items[reach->next_request++];
        construct_if_possible(reach, type);
        MethodList methods = compilable_methods(reach->frontend, type, &reach->scratch);
        FOR_EACH (method, &methods) {
            reach_method(reach, method);
            if (!(method->flags & METHOD_IS_LATE)) PUSH(&reach->program->arena, &reach->program->kept, method);
        }
    }
}

// The table of string literals that String.Intern searches. It ends with a null.
static Data *list_literals(Reach *reach) {
    Program *program = reach->program;
    Data *table = program_add_data(program, "string literals", 0, sizeof(uint64_t));
    FOR_EACH (literal, &program->data) {
        if (!literal->is_interned) continue;
        PUSH(&program->arena, &table->pointers, (DataPointer){.offset = table->size, .data = literal});
        table->size += sizeof(uint64_t);
    }
    table->size += sizeof(uint64_t);
    reach_data(reach, table);
    scan_data(reach);
    return table;
}

void finish_search(Reach *reach) {
    enum { DEEPEST_OPEN_TYPE_WITH_BASE = 4 }; // The base of such a type may name a deeper one.
    Program *program = reach->program;
    if (reach->reads_traces || program->debug_level != DEBUG_NONE) add_parameters_to_traces(reach->frontend);
    load_late_body(reach->frontend, reach->markers[RUNS_STATIC_CONSTRUCTORS], build_initializer_switch,
                   &reach->initialized);
    load_late_body(reach->frontend, reach->markers[INTERNS_STRINGS], build_data_address,
                   reach->markers[INTERNS_STRINGS] ? list_literals(reach) : NULL);
    load_late_body(reach->frontend, reach->markers[USES_CATALOG], build_data_address,
                   reach->reflection ? reflection_finish(reach->reflection) : NULL);
    load_late_body(reach->frontend, reach->markers[ASKS_FOR_REFLECTION], build_function_address,
                   reach->reflection ? reflection_entry_point(reach->frontend) : NULL);
    FOR_EACH (type, &program->types) {
        if (has_failed(reach->frontend)) break;
        bool may_need_base = program->is_open && type->depth <= DEEPEST_OPEN_TYPE_WITH_BASE;
        if (type->flags & TYPE_IS_OPEN && type->definition && !may_need_base) continue;
        type_load_hierarchy(type);
        if (type->kind == TYPE_VALUE && !(type->flags & TYPE_IS_OPEN)) type_lay_out(type);
    }
    program->loader = (Loader){0};
    program->is_complete = true;
}

// It grows whenever there is more for the proof or the markers to look at.
static uint64_t extent_of(const Reach *reach) {
    const Reflection *reflection = reach->reflection;
    return (uint64_t)reach->program->constructed.count +
           (reflection ? reflection_code(reflection)->count + reflection_types(reflection)->count : 0);
}

void settle_program(Reach *reach) {
    const Program *program = reach->program;
    uint32_t scanned_count = program->reached.count;
    for (bool has_changed = true; has_changed && !has_more_to_follow(reach, scanned_count);) {
        uint64_t extent = extent_of(reach);
        try_proof(reach);
        if (must_stop(reach->frontend)) return;
        apply_markers(reach);
        if (program->is_open) reach_prebuilt_statics(reach);
        scan_data(reach);
        has_changed = scan_stale_bodies(reach);
        if (has_changed || has_more_to_follow(reach, scanned_count) || must_stop(reach->frontend)) continue;
        (program->is_open ? reach_requests : fill_catalog)(reach);
        has_changed = extent != extent_of(reach);
    }
}
