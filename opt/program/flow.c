// Each place that holds references is a node with a small set of kinds. A kind is a type, with its target if it is a
// delegate. Sets only grow, along edges, until they are "many", so each edge is followed a few times at most. A field
// is one node for all objects, and so are the elements of all arrays of one type. Variables need no nodes: a use is
// joined to the places that its value may have come from.
#include "opt/program/flow.h"

#include "ir/graph.h"
#include "opt/program/guard-call.h"

enum { MANY_KINDS = MOST_GUARDED_TARGETS + 1 };

typedef struct Place Place;
typedef struct CallSite CallSite;

typedef struct Edge {
    Place *to; // Or null, if the kinds are the receivers of a call.
    CallSite *call;
    struct Edge *next;
} Edge;

struct Place {
    Target kinds[MOST_GUARDED_TARGETS];
    uint8_t count;
    bool is_queued;
    Edge *edges;
};

struct CallSite {
    const Method *caller;
    const Instruction *call;
    Place receiver, result;
    Place **arguments; // Null where none is a reference.
    uint8_t linked_count;
};

typedef struct MethodPlaces {
    Place result;
    uint32_t parameter_count;
    Place **parameters;
    bool has_unknown_receivers; // As a selector: what it is passed goes to all of its targets.
} MethodPlaces;

// What is kept for a call. It is found by its place in the CIL, since instructions are copied.
typedef struct Hint {
    const Method *selector; // Null for an indirect call.
    TargetList targets;
} Hint;

struct Flow {
    Map hints;
};

typedef struct Solver {
    Arena *arena;
    VECTOR(CallSite *) sites;
    MethodPlaces **methods; // By id.
    Map fields;             // By the address of a Field, of a static's Data, or of an array's element Type.
    Map calls;              // CallSites, by the address of the instruction.
    Place unknown;
    VECTOR(Place *) queue;
    // Of the function that is being read, by variable id.
    Instruction **definitions;
    Place **origins;
} Solver;

static void add_kinds(Solver *solver, Place *place, const Target *kinds, uint32_t count) {
    uint8_t old_count = place->count;
    if (count == MANY_KINDS) place->count = MANY_KINDS;
    for (uint32_t i = 0; i < count && place->count < MANY_KINDS; i++) {
        uint32_t j = 0;
        while (j < place->count && (place->kinds[j].type != kinds[i].type || place->kinds[j].method != kinds[i].method))
            j++;
        if (j < place->count) continue;
        if (j < MOST_GUARDED_TARGETS) place->kinds[j] = kinds[i];
        place->count++;
    }
    if (place->count == old_count || place->is_queued) return;
    place->is_queued = true;
    PUSH(solver->arena, &solver->queue, place);
}

static void add_edge(Solver *solver, Place *from, Place *to, CallSite *call) {
    Edge edge = {to, call, from->edges};
    from->edges = arena_copy(solver->arena, &edge, sizeof edge);
}

// Either may be null.
static void join(Solver *solver, Place *from, Place *to) {
    if (!from || !to || from == to || to->count == MANY_KINDS) return;
    add_kinds(solver, to, from->kinds, from->count);
    if (from->count < MANY_KINDS) add_edge(solver, from, to, NULL);
}

// The stores that fill in a delegate directly follow its allocation.
Method *new_delegate_target(const Instruction *made) {
    if (!made || made->op != OP_NEW || !(made->type->flags & TYPE_IS_DELEGATE)) return NULL;
    for (const Instruction *store = made->next; store->op == OP_MOVE; store = store->next)
        if (store->destination->base == made->destination && store->sources[0]->kind == LOCATION_FUNCTION)
            return store->sources[0]->method;
    return NULL;
}

static Place *place_of_kind(const Solver *solver, Type *type, Method *target) {
    Place *place = NEW(solver->arena, Place);
    *place = (Place){.kinds = {{type, target}}, .count = 1};
    return place;
}

static Place *keyed_place(Solver *solver, const void *key) {
    Place *place = map_get(&solver->fields, (uintptr_t)key);
    if (!place) map_put(solver->arena, &solver->fields, (uintptr_t)key, place = NEW(solver->arena, Place));
    return place;
}

static MethodPlaces *places_of(const Solver *solver, const Method *method, uint32_t parameter_count) {
    MethodPlaces **places = &solver->methods[method->id];
    if (*places) return *places;
    *places = NEW(solver->arena, MethodPlaces);
    (*places)->parameter_count = method->body ? method->body->parameters.count : parameter_count;
    (*places)->parameters = NEW_ARRAY(solver->arena, Place *, (*places)->parameter_count);
    return *places;
}

static Place *parameter_place(const Solver *solver, MethodPlaces *places, uint32_t index) {
    if (index >= places->parameter_count) return NULL;
    if (!places->parameters[index]) places->parameters[index] = NEW(solver->arena, Place);
    return places->parameters[index];
}

static Place *memory_place(Solver *solver, const Location *memory) {
    if (memory->kind == LOCATION_STATIC) return keyed_place(solver, memory->data);
    if (memory->field) return keyed_place(solver, memory->field);
    const Type *array = memory->kind == LOCATION_ELEMENT ? memory->base->type : NULL;
    return array && array->element ? keyed_place(solver, array->element) : NULL;
}

static Place *place_of_object(Solver *solver, const Data *data) {
    if (!data->type) return &solver->unknown;
    Method *target = NULL;
    for (uint32_t i = 0; (data->type->flags & TYPE_IS_DELEGATE) && i < data->pointers.count && !target; i++)
        target = data->pointers.items[i].method;
    return place_of_kind(solver, data->type, target);
}

// Nothing can be learnt of a value whose type is exact, or that can only be an array.
static bool is_followed(const Location *value) {
    const Type *type = value->type;
    return value->storage == STORAGE_REF &&
           (!type || (type->flags & TYPE_IS_DELEGATE) || !(type->flags & TYPE_IS_SEALED) || type_is_array(type));
}

static CallSite *site_of(Solver *solver, const Instruction *call) {
    CallSite *site = map_get(&solver->calls, (uintptr_t)call);
    if (!site) map_put(solver->arena, &solver->calls, (uintptr_t)call, site = NEW(solver->arena, CallSite));
    site->call = call;
    return site;
}

static Place *find_origin(Solver *solver, const Location *value) {
    const Instruction *made = solver->definitions[value->id];
    if (!made || made->destination != value) return &solver->unknown;
    switch (made->op) {
    case OP_NEW:
    case OP_NEW_VECTOR: return place_of_kind(solver, made->type, new_delegate_target(made));
    case OP_CALL: return made->method->body ? &places_of(solver, made->method, 0)->result : &solver->unknown;
    case OP_CALL_VIRTUAL:
    case OP_CALL_INDIRECT: return &site_of(solver, made)->result;
    case OP_PHI:
    case OP_SELECT: return NEW(solver->arena, Place);
    case OP_MOVE: {
        if (location_is_value(made->sources[0])) return NEW(solver->arena, Place);
        Place *loaded = location_is_memory(made->sources[0]) ? memory_place(solver, made->sources[0]) : NULL;
        return loaded ? loaded : &solver->unknown;
    }
    default: return &solver->unknown;
    }
}

// Null for what is no object.
static Place *origin_of(Solver *solver, const Location *value) {
    if (value->storage != STORAGE_REF || value->kind == LOCATION_INTEGER) return NULL;
    if (value->kind == LOCATION_DATA) return place_of_object(solver, value->data);
    if (!location_is_variable(value)) return &solver->unknown;
    Place **origin = &solver->origins[value->id];
    if (!*origin) *origin = is_followed(value) ? find_origin(solver, value) : place_of_kind(solver, value->type, NULL);
    return *origin;
}

static const Location *called_object(const Solver *solver, const Instruction *call) {
    if (call->op == OP_CALL_VIRTUAL) return call->sources[0];
    const Location *code = call->sources[call->source_count - 1];
    const Instruction *load = code->kind == LOCATION_LOCAL ? solver->definitions[code->id] : NULL;
    return load && load->op == OP_MOVE && load->sources[0]->kind == LOCATION_FIELD ? load->sources[0]->base : NULL;
}

static void read_open_call(Solver *solver, const Method *caller, const Instruction *call) {
    CallSite *site = site_of(solver, call);
    site->caller = caller;
    PUSH(solver->arena, &solver->sites, site);
    site->arguments = NEW_ARRAY(solver->arena, Place *, call->source_count);
    for (uint32_t i = 1; i < call->source_count; i++) site->arguments[i] = origin_of(solver, call->sources[i]);
    add_edge(solver, &site->receiver, NULL, site);
    const Location *object = called_object(solver, call);
    join(solver, object ? origin_of(solver, object) : &solver->unknown, &site->receiver);
}

static void read_instruction(Solver *solver, const Function *function, const Instruction *instruction) {
    const Location *result = instruction->destination;
    switch (instruction->op) {
    case OP_CALL:
        for (uint32_t i = 0; instruction->method->body && i < instruction->source_count; i++) {
            const LocationList *parameters = &instruction->method->body->parameters;
            if (i < parameters->count && is_followed(parameters->items[i]))
                join(solver, origin_of(solver, instruction->sources[i]),
                     parameter_place(solver, places_of(solver, instruction->method, 0), i));
        }
        break;
    case OP_CALL_VIRTUAL:
    case OP_CALL_INDIRECT: read_open_call(solver, function->method, instruction); break;
    case OP_RETURN:
        if (instruction->source_count && instruction->sources[0]->storage == STORAGE_REF)
            join(solver, origin_of(solver, instruction->sources[0]), &places_of(solver, function->method, 0)->result);
        break;
    case OP_MOVE:
    case OP_PHI:
    case OP_SELECT:
        if (result->storage != STORAGE_REF || (location_is_variable(result) && !is_followed(result))) break;
        for (uint32_t i = instruction->op == OP_SELECT ? 2 : 0; i < instruction->source_count; i++)
            if (location_is_value(instruction->sources[i]))
                join(solver, origin_of(solver, instruction->sources[i]),
                     location_is_memory(result) ? memory_place(solver, result) : origin_of(solver, result));
        break;
    default: break;
    }
}

static void read_function(Solver *solver, const Function *function, Arena *scratch) {
    solver->definitions = find_definitions(function, scratch);
    solver->origins = NEW_ARRAY(scratch, Place *, function->variable_count);
    FOR_EACH (parameter, &function->parameters)
        if (is_followed(parameter))
            solver->origins[parameter->id] =
                parameter_place(solver, places_of(solver, function->method, 0), parameter_index);
    FOR_EACH (block, &function->blocks)
        FOR_EACH_INSTRUCTION (instruction, block) read_instruction(solver, function, instruction);
}

static const void *key_at(const Data *data, uint32_t offset) {
    if (!data->type) return data;
    if (type_is_array(data->type)) return data->type->element;
    for (const Type *type = data->type; type; type = type->base)
        FOR_EACH (field, &type->fields)
            if (field->offset == offset) return field;
    return NULL;
}

static void read_data(Solver *solver, const Data *data) {
    FOR_EACH (pointer, &data->pointers) {
        const void *key = pointer.data ? key_at(data, pointer.offset) : NULL;
        if (key) join(solver, place_of_object(solver, pointer.data), keyed_place(solver, key));
    }
}

// Null if an object of that kind cannot come here.
static Method *target_for(const Instruction *call, Target kind) {
    if (call->op == OP_CALL_INDIRECT) return kind.method;
    const Selector *selector = call->method->selector;
    for (uint32_t i = 0; selector && i < selector->targets.count; i++)
        if (selector->targets.items[i].type == kind.type) return selector->targets.items[i].method;
    return NULL;
}

static void pass_arguments(Solver *solver, const CallSite *site, MethodPlaces *callee) {
    for (uint32_t i = 1; i < site->call->source_count; i++)
        if (site->arguments[i]) join(solver, site->arguments[i], parameter_place(solver, callee, i));
}

static void link_unknown_receivers(Solver *solver, CallSite *site) {
    const Instruction *call = site->call;
    join(solver, &solver->unknown, &site->result);
    if (call->op != OP_CALL_VIRTUAL || !call->method->selector) return;
    MethodPlaces *shared = places_of(solver, call->method, call->source_count);
    pass_arguments(solver, site, shared);
    if (shared->has_unknown_receivers) return;
    shared->has_unknown_receivers = true;
    FOR_EACH (target, &call->method->selector->targets) {
        const Function *body = target.method ? target.method->body : NULL;
        for (uint32_t i = 0; body && i < body->parameters.count; i++) {
            if (!is_followed(body->parameters.items[i])) continue;
            Place *given = i ? parameter_place(solver, shared, i) : place_of_kind(solver, target.type, NULL);
            join(solver, given, parameter_place(solver, places_of(solver, target.method, 0), i));
        }
    }
}

static void link_receivers(Solver *solver, CallSite *site) {
    if (site->receiver.count == MANY_KINDS) {
        if (site->linked_count < MANY_KINDS) link_unknown_receivers(solver, site);
        site->linked_count = MANY_KINDS;
    }
    while (site->receiver.count < MANY_KINDS && site->linked_count < site->receiver.count) {
        Target kind = site->receiver.kinds[site->linked_count++];
        const Method *target = target_for(site->call, kind);
        bool is_hidden = target ? !target->body : site->call->op == OP_CALL_INDIRECT;
        if (is_hidden) join(solver, &solver->unknown, &site->result);
        if (!target || is_hidden) continue;
        MethodPlaces *callee = places_of(solver, target, 0);
        Place *self = parameter_place(solver, callee, 0);
        join(solver, site->call->op == OP_CALL_VIRTUAL ? place_of_kind(solver, kind.type, NULL) : &solver->unknown,
             self);
        pass_arguments(solver, site, callee);
        join(solver, &callee->result, &site->result);
    }
}

static void solve(Solver *solver) {
    while (solver->queue.count) {
        Place *place = POP(&solver->queue);
        place->is_queued = false;
        for (const Edge *edge = place->edges; edge; edge = edge->next) {
            if (edge->to)
                add_kinds(solver, edge->to, place->kinds, place->count);
            else
                link_receivers(solver, edge->call);
        }
    }
}

static uint64_t hint_key(const Method *caller, const Instruction *call) {
    return (uint64_t)(call->site ? call->site->method : caller)->id << 32 | call->cil_offset;
}

static void keep_hint(Flow *flow, const CallSite *site, Arena *arena) {
    const Instruction *call = site->call;
    Hint hint = {.selector = call->op == OP_CALL_VIRTUAL ? call->method : NULL};
    for (uint32_t i = 0; site->receiver.count < MANY_KINDS && i < site->receiver.count; i++) {
        Method *target = target_for(call, site->receiver.kinds[i]);
        if (target && target->body) PUSH(arena, &hint.targets, (Target){site->receiver.kinds[i].type, target});
    }
    if (hint.targets.count)
        map_put(arena, &flow->hints, hint_key(site->caller, call), arena_copy(arena, &hint, sizeof hint));
}

Flow *flow_new(const Program *program, const MethodList *methods, Arena *arena) {
    Arena own = {0}, scratch = {0};
    Solver solver = {.arena = &own, .unknown.count = MANY_KINDS};
    solver.methods = NEW_ARRAY(&own, MethodPlaces *, program->methods.count);
    FOR_EACH (method, methods) {
        if (method->body && method->body->is_ssa) read_function(&solver, method->body, &scratch);
        arena_reset(&scratch);
    }
    FOR_EACH (data, &program->data)
        if (data->is_reached) read_data(&solver, data);
    solve(&solver);
    Flow *flow = NEW(arena, Flow);
    FOR_EACH (site, &solver.sites) keep_hint(flow, site, arena);
    arena_free(&scratch);
    arena_free(&own);
    return flow;
}

TargetList flow_likely_targets(const Flow *flow, const Method *caller, const Instruction *call) {
    const Hint *hint = flow ? map_get(&flow->hints, hint_key(caller, call)) : NULL;
    return hint && hint->selector == (call->op == OP_CALL_VIRTUAL ? call->method : NULL) ? hint->targets
                                                                                         : (TargetList){0};
}
