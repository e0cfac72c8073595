#include "frontend/reach/reach.h"

#include "frontend/bodies.h"
#include "frontend/import/dynamic-casts.h"
#include "frontend/import/importer.h"
#include "frontend/import/thunks.h"
#include "frontend/load/definitions.h"
#include "frontend/load/dispatch.h"
#include "frontend/load/methods.h"
#include "frontend/load/recovery.h"
#include "frontend/load/trace-names.h"
#include "frontend/load/types.h"
#include "frontend/reach/instance-limits.h"
#include "frontend/reach/open-program.h"
#include "frontend/reach/problems.h"
#include "frontend/reach/rare-members.h"
#include "frontend/reach/reach-state.h"
#include "frontend/reach/reflected-code.h"
#include "frontend/reach/usual-code.h"
#include "frontend/reflection/known-types.h"
#include "frontend/reflection/reflection.h"
#include "frontend/reflection/requests.h"
#include "frontend/shared-instances.h"
#include "ir/subtypes.h"

typedef VECTOR(Selector *) SelectorList;

// A method that may run, though no code that is sure to be compiled calls it directly.
typedef struct Prospect {
    Method *method, *cause;
    Method *selector; // Null if it is reflection that may call it.
} Prospect;

typedef struct Reach {
    Frontend *frontend;
    Program *program;
    Arena *arena;
    Arena scratch;
    Method *current;      // The method being scanned, or the marker being applied: the cause of what is reached.
    Subtypes constructed; // It watches the receivers of the selectors.
    Map selectors;        // A SelectorList, by the id of their receiver.
    SelectorList interface_selectors;
    TypeList castables;   // The constructed types that are an IDynamicInterfaceCastable, and may claim any interface.
    TypeList receivers;   // Room for those of one type.
    TypeList named;       // The types that reached code or data has in a `typeof`.
    TypeList initialized; // The types whose static constructors Intrinsics.RunStaticConstructor can run.
    Method *markers[MARKER_COUNT]; // Null until the marker is reached.
    VECTOR(Data *) pending_data;
    VECTOR(Prospect) prospects; // They wait until the direct calls have all been followed.
    uint32_t next_prospect;
    MethodList promoted; // Scanned as rare, and now known to be called by usual code.
    bool has_own_prospects;
    Reflection *reflection;
    Requests requests; // In an open program.
    uint32_t next_request;
    Demands demands; // Those of the latest proof, which live in its arena.
    Arena proof_arena;
    uint32_t next_proof; // How many methods are to be scanned before the proof is tried again.
    // What the code outside the class library does.
    bool has_open_types;       // It names one, such as List<>, or calls GetGenericTypeDefinition.
    bool relates_types;        // It asks for a base type, or whether one type is assignable to another.
    bool reads_traces;         // It asks for a stack trace.
    bool runs_any_constructor; // It calls RuntimeHelpers.RunClassConstructor.
} Reach;

static void reach_method(Reach *reach, Method *method) {
    MethodChain *chain = method_chain(method);
    if (chain->is_rare) PUSH(reach->arena, &reach->promoted, method);
    chain->is_rare = false;
    if (method->flags & METHOD_IS_REACHED) return;
    method->flags = (method->flags & ~METHOD_IS_LATE) | METHOD_IS_REACHED;
    chain->reached_from = chain->cause = reach->current;
    chain->is_speculative = reach->current && method_chain(reach->current)->is_speculative;
    cut_generic_recursion(reach->frontend, method);
    if (is_forced_late(reach->frontend, method)) method->flags |= METHOD_IS_LATE;
    if (!(method->flags & METHOD_IS_LATE)) PUSH(&reach->program->arena, &reach->program->reached, method);
}

// Unless something else reaches the method. A thunk cannot be late, but what it calls can.
static void leave_late(Reach *reach, Method *method) {
    if (method->flags & METHOD_IS_REACHED) return;
    if (can_be_late(method)) {
        method->flags |= METHOD_IS_LATE;
        return;
    }
    reach_method(reach, method);
    method_chain(method)->is_rare = true;
}

static bool is_settled(const Method *method) {
    return (method->flags & METHOD_IS_REACHED) && !method_chain(method)->is_rare;
}

static void follow_target(Reach *reach, Method *selector, Method *target) {
    if (method_chain(selector)->is_called_rarely || (has_limits(reach->program) && is_rare_target(selector, target)))
        leave_late(reach, target);
    else if (!is_settled(target))
        PUSH(reach->arena, &reach->prospects, (Prospect){target, reach->current, selector});
}

static void add_target(Reach *reach, Selector *selector, Type *type) {
    Method *target = resolve_virtual(reach->frontend, type, selector->method);
    if (!target) target = dynamic_target(reach->frontend, type, selector->method);
    if (!target) return;
    PUSH(&reach->program->arena, &selector->targets, (Target){type, target});
    follow_target(reach, selector->method, target);
}

static void add_claimed_target(Reach *reach, Selector *selector, Type *castable) {
    if (!type_is_assignable(castable, receiver_type(selector->method))) add_target(reach, selector, castable);
}

static void reach_selector(Reach *reach, Method *method, bool is_rare) {
    MethodChain *chain = method_chain(method);
    if (method->selector && (is_rare || !chain->is_called_rarely)) return;
    chain->called_by = reach->current;
    chain->is_called_rarely = is_rare;
    if (method->selector) {
        FOR_EACH (target, &method->selector->targets) follow_target(reach, method, target.method);
        return;
    }
    Selector *selector = method->selector = NEW(&reach->program->arena, Selector);
    selector->method = method;
    PUSH(&reach->program->arena, &reach->program->selectors, selector);
    Type *receiver = receiver_type(method);
    SelectorList *kin = map_get(&reach->selectors, receiver->id);
    if (!kin) map_put(reach->arena, &reach->selectors, receiver->id, kin = NEW(reach->arena, SelectorList));
    PUSH(reach->arena, kin, selector);
    subtypes_watch(&reach->constructed, receiver);
    IndexList places = subtypes_of(&reach->constructed, receiver, &reach->scratch);
    FOR_EACH (place, &places) add_target(reach, selector, reach->constructed.members.items[place]);
    if (receiver->kind != TYPE_INTERFACE) return;
    PUSH(reach->arena, &reach->interface_selectors, selector);
    FOR_EACH (type, &reach->castables) add_claimed_target(reach, selector, type);
}

static void construct(Reach *reach, Type *type) {
    if (type->use->is_constructed) return;
    type_lay_out(type);
    if (leaves_type_late(reach->frontend, type, reach->current)) return;
    type->use->is_constructed = true;
    type->use->constructed_by = reach->current;
    PUSH(&reach->program->arena, &reach->program->constructed, type);
    reach->receivers.count = 0;
    subtypes_add(&reach->constructed, type, &reach->receivers);
    FOR_EACH (receiver, &reach->receivers) {
        const SelectorList *selectors = map_get(&reach->selectors, receiver->id);
        FOR_EACH (selector, selectors) add_target(reach, selector, type);
    }
    if (!(type->flags & TYPE_IS_DYNAMIC_CASTABLE) || !has_dynamic_casts(reach->frontend)) return;
    PUSH(reach->arena, &reach->castables, type);
    FOR_EACH (selector, &reach->interface_selectors) add_claimed_target(reach, selector, type);
}

static bool can_construct(Type *type) {
    if (!type_can_have_objects(type)) return false;
    type_lay_out(type);
    return !type_source(type)->problem;
}

// For a type whose objects no `new` makes, but which the stubs may make at run time from its descriptor.
static void construct_if_possible(Reach *reach, Type *type) {
    if (type->flags & TYPE_IS_NULLABLE) type = type->element;
    if (!can_construct(type)) return;
    type->use->is_kept |= type_is_array(type);
    construct(reach, type);
}

static void reach_data(Reach *reach, Data *data) {
    if (data->is_reached) return;
    data->is_reached = true;
    PUSH(reach->arena, &reach->pending_data, data);
}

static void reach_initializer(Reach *reach, Type *type) {
    if (type->startup->initialization == INITIALIZATION_DONE || type->startup->initializer) return;
    reach_data(reach, program_add_initializer(reach->program, type));
    reach_method(reach, type->startup->constructor);
}

static void name_type(Reach *reach, Type *type) {
    if (reach->current && !(reach->current->flags & METHOD_IS_FRAMEWORK)) {
        type->use->is_named_by_user = true;
        reach->has_open_types |= (type->flags & TYPE_IS_OPEN) != 0;
        if (mentions_function_pointer(type)) report_need(reach->frontend, reach->current, "a function pointer's Type");
    }
    if (type->use->is_named) return;
    type->use->is_named = true;
    PUSH(reach->arena, &reach->named, type);
    if (!(type->flags & TYPE_IS_OPEN)) type_lay_out(type);
    // The stubs make an array of any rank from its `typeof`, so naming an array type counts as constructing it.
    if (type_is_array(type) && can_construct(type)) construct(reach, type);
}

static void scan_location(Reach *reach, const Location *location, bool is_rare) {
    if (!location) return;
    if (location->kind == LOCATION_FUNCTION) (is_rare ? leave_late : reach_method)(reach, location->method);
    if (location->kind == LOCATION_TYPE) name_type(reach, location->handle);
    if (location->kind == LOCATION_DATA || location->kind == LOCATION_STATIC) reach_data(reach, location->data);
    scan_location(reach, location->base, is_rare);
}

static void note_type_query(Reach *reach, const Method *callee) {
    static const char *const relations[] = {"IsAssignableFrom", "IsAssignableTo", "IsSubclassOf", "get_BaseType"};
    if ((reach->current->flags & METHOD_IS_FRAMEWORK) || !type_is_known(callee->owner, "System", "Type")) return;
    reach->has_open_types |= !strcmp(callee->name, "GetGenericTypeDefinition");
    for (size_t i = 0; i < COUNT_OF(relations); i++) reach->relates_types |= !strcmp(callee->name, relations[i]);
}

static void note_own_call(Reach *reach, const Method *callee) {
    if (reach->current->flags & METHOD_IS_FRAMEWORK) return;
    reach->reads_traces |= gives_a_trace(callee);
    reach->runs_any_constructor |=
        (callee->flags & METHOD_IS_FRAMEWORK) && !strcmp(callee->name, "RunClassConstructor");
}

static void expect_reflection(Reach *reach, const Instruction *call) {
    MethodList methods = find_reflected_methods(reach->frontend, call, &reach->scratch);
    FOR_EACH (method, &methods) PUSH(reach->arena, &reach->prospects, (Prospect){method, reach->current, NULL});
}

static void scan_direct_call(Reach *reach, Instruction *call, BlockUse use) {
    Frontend *frontend = reach->frontend;
    if (is_settled(call->method)) return;
    // The program's own code and the loops of other code get instances that are made for them.
    const MethodDefinition *caller = method_definition(reach->current);
    bool is_pressing = use == BLOCK_IS_IN_LOOP || (caller && caller->owner->assembly == frontend->input);
    Method *shared =
        use && !is_pressing && prefers_sharing(frontend, call->method) ? shared_instance(frontend, call->method) : NULL;
    if (shared) call->method = shared;
    bool is_late =
        !use || (!method_source(call->method)->is_shared && leaves_callee_late(frontend, call->method, is_pressing));
    (is_late ? leave_late : reach_method)(reach, call->method);
}

static void scan_instruction(Reach *reach, Instruction *instruction, BlockUse use) {
    for (uint32_t i = 0; i < instruction->source_count; i++) scan_location(reach, instruction->sources[i], !use);
    scan_location(reach, instruction->destination, !use);
    if (instruction->op == OP_CALL || instruction->op == OP_CALL_VIRTUAL) {
        note_type_query(reach, instruction->method);
        note_own_call(reach, instruction->method);
        if (use && has_limits(reach->program)) expect_reflection(reach, instruction);
    }
    switch (instruction->op) {
    case OP_CALL: scan_direct_call(reach, instruction, use); break;
    case OP_CALL_VIRTUAL:
    case OP_VIRTUAL_FUNCTION: reach_selector(reach, instruction->method, !use); break;
    case OP_NEW:
    case OP_NEW_VECTOR:
        type_lay_out(instruction->type);
        if (use) construct(reach, instruction->type);
        break;
    case OP_CHECK_INIT: reach_initializer(reach, instruction->type); break;
    case OP_UNSUPPORTED: report_problem(reach->frontend, reach->current, instruction->sources[0]->data); break;
    default:
        if (instruction->type) type_lay_out(instruction->type);
    }
}

// Gives the number of its instructions.
static uint32_t scan_body(Reach *reach, Method *method) {
    const Function *body = method->body;
    reach->current = method;
    bool is_limited = has_limits(reach->program);
    bool has_rare_parts = is_limited || (reach->program->is_open && (method->flags & METHOD_IS_FRAMEWORK));
    const uint8_t *uses = has_rare_parts ? find_block_uses(&reach->scratch, body, is_limited) : NULL;
    method_chain(method)->has_busy_loop = uses && has_busy_loop(body, uses);
    uint32_t count = 0;
    FOR_EACH (block, &body->blocks) {
        BlockUse use = method_chain(method)->is_rare ? BLOCK_IS_RARE : uses ? uses[block->id] : BLOCK_IS_USUAL;
        FOR_EACH_INSTRUCTION (instruction, block) {
            scan_instruction(reach, instruction, use);
            count++;
        }
        for (const Handler *handler = block->handler; handler; handler = handler->outer) {
            if (handler->filter) (is_limited ? leave_late : reach_method)(reach, handler->filter);
            if (handler->caught) type_lay_out(handler->caught);
        }
    }
    arena_reset(&reach->scratch);
    return count;
}

static void scan_method(Reach *reach, Method *method) {
    Frontend *frontend = reach->frontend;
    reach->current = method;
    name_for_traces(frontend, method);
    Marker marker = marker_of(frontend, method);
    // The late compiler does what the other markers ask for. These few spare it the commonest requests.
    if (marker && (!reach->program->is_open || marker <= MAY_MAKE_OBJECTS)) reach->markers[marker] = method;
    Function *body = load_body(frontend, method);
    // As on .NET, a fault in a method that may never run shows only if it does.
    if (has_failed(frontend) && method_chain(method)->is_speculative && can_be_late(method)) {
        recover(frontend);
        method->flags |= METHOD_IS_LATE;
    }
    if (!body) return;
    if (frontend->options.preinitialize)
        frontend->options.preinitialize(frontend->options.context, body, &reach->scratch);
    count_compiled(frontend, scan_body(reach, method));
}

static void scan_data(Reach *reach) {
    while (reach->pending_data.count) {
        const Data *data = POP(&reach->pending_data);
        if (data->type) construct(reach, data->type);
        FOR_EACH (pointer, &data->pointers) {
            if (pointer.data) reach_data(reach, pointer.data);
            if (pointer.method) reach_method(reach, pointer.method);
            bool is_typeof = data->field || (data->type && pointer.offset);
            if (pointer.type && is_typeof) name_type(reach, pointer.type);
            if (pointer.type && !is_typeof) type_lay_out(pointer.type);
        }
    }
}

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

// Opens the program, unless all that its reflection can ask for is known.
static void try_proof(Reach *reach) {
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

// After this, nothing is loaded on demand. Types that only a signature mentions are left without their fields.
static void complete_program(Reach *reach) {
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

// A program that opens is read again from the start, so the rest of this search would be wasted.
static bool must_stop(const Frontend *frontend) { return has_failed(frontend) || frontend->reach->opening; }

// It grows whenever there is more for the proof or the markers to look at.
static uint64_t extent_of(const Reach *reach) {
    const Reflection *reflection = reach->reflection;
    return (uint64_t)reach->program->constructed.count +
           (reflection ? reflection_code(reflection)->count + reflection_types(reflection)->count : 0);
}

static bool has_more_to_follow(const Reach *reach, uint32_t scanned_count) {
    return reach->program->reached.count > scanned_count || reach->promoted.count ||
           reach->next_prospect < reach->prospects.count;
}

// Adds what follows from the program as a whole, until that gives more methods to scan or nothing at all.
static void settle(Reach *reach) {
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

static void take_prospect(Reach *reach, Prospect prospect) {
    Method *method = prospect.method;
    bool is_new = !is_settled(method);
    reach->current = prospect.cause;
    if (is_new && leaves_target_late(reach->frontend, method)) {
        if (prospect.selector) leave_late(reach, method);
        return;
    }
    if (!prospect.selector) PUSH(&reach->program->arena, &reach->program->kept, method);
    if (!is_new) return;
    reach_method(reach, method);
    if (prospect.selector) {
        // The chain of calls that messages show goes through the virtual call, even if the object was found after it.
        method_chain(method)->reached_from = method_chain(prospect.selector)->called_by;
        return;
    }
    method_chain(method)->is_speculative = true;
    reach->current = method;
    if (method->owner->kind != TYPE_CLASS || strcmp(method->name, ".ctor") != 0) return;
    construct_if_possible(reach, method->owner);
    method->owner->use->is_kept |= method->owner->use->is_constructed;
}

static void expect_own_methods(Reach *reach) {
    reach->has_own_prospects = true;
    if (reach->frontend->options.late_share != NOTHING_LATE) return;
    MethodList methods = find_own_methods(reach->frontend, reach->arena);
    FOR_EACH (method, &methods) take_prospect(reach, (Prospect){.method = method});
}

// Goes on once every direct call has been followed, until there is a method to scan or nothing is left. Prospects are
// taken a few at a time, so that the limits see what each leads to.
static void widen_search(Reach *reach) {
    enum { FEW_PROSPECTS = 64 };
    const Program *program = reach->program;
    uint32_t scanned_count = program->reached.count;
    while (!must_stop(reach->frontend)) {
        bool has_prospects = reach->next_prospect < reach->prospects.count;
        if (reach->promoted.count) {
            Method *method = POP(&reach->promoted);
            if (method->body) scan_body(reach, method);
            scan_data(reach);
        } else if (program->reached.count > scanned_count) {
            return;
        } else if (has_limits(program) && !reach->has_own_prospects &&
                   (!has_prospects || is_half_full(reach->frontend))) {
            expect_own_methods(reach);
        } else if (has_prospects) {
            while (reach->next_prospect < reach->prospects.count &&
                   program->reached.count < scanned_count + FEW_PROSPECTS)
                take_prospect(reach, reach->prospects.items[reach->next_prospect++]);
        } else {
            settle(reach);
            if (!has_more_to_follow(reach, scanned_count)) return;
        }
    }
}

void reach_program(Frontend *frontend) {
    Arena arena = {0};
    Program *program = frontend->program;
    Reach reach = {.frontend = frontend, .program = program, .arena = &arena, .constructed.arena = &arena};
    if (program->is_open) add_late_exports(frontend);
    FOR_EACH (method, &program->exports) reach_method(&reach, method);
    FOR_EACH (method, &program->kept) reach_method(&reach, method);
    construct(&reach, program->string_type);
    construct(&reach, program->runtime_type);
    construct(&reach, program->array_class);
    FOR_EACH (method, &frontend->reach->extra_roots) reach_method(&reach, method);
    FOR_EACH (type, &frontend->reach->extra_types) construct_if_possible(&reach, type);
    for (uint32_t next = 0; next < program->reached.count && !must_stop(frontend);) {
        scan_method(&reach, program->reached.items[next++]);
        scan_data(&reach);
        if (next == program->reached.count) widen_search(&reach);
        if (next < program->reached.count && next >= reach.next_proof && needs_proof(reach.markers)) {
            // The sooner that a proof fails, the less is read twice.
            try_proof(&reach);
            reach.next_proof = next + next / 2;
        }
    }
    if (!must_stop(frontend)) complete_program(&reach);
    arena_free(&reach.scratch);
    arena_free(&reach.proof_arena);
    arena_free(&arena);
}
