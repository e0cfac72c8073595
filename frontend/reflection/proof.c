// A few markers stand where the stubs use a type or a member that only the running program knows. The proof walks all
// calls from the program's roots, except those that proved-calls.c can bound. If it meets none of the markers, then
// the demands of those calls are all that reflection can ask for. Whatever has no rule there thus opens the program.
#include "frontend/reflection/proof.h"

#include "frontend/load/definitions.h"
#include "frontend/reflection/proved-calls.h"

static const Marker unbounded_markers[] = {USES_CATALOG, MAY_MAKE_ARRAYS, MAY_MAKE_OBJECTS, MAY_FIND_FORMS};

typedef struct Edge {
    const Method *caller; // Null for a root.
    const Method *named;  // The method that the caller names. For a virtual call, the target is another.
    const Method *target;
    const struct Edge *next; // With the same target.
} Edge;

typedef struct Node {
    const CallRule *rule;
    const Edge *incoming;
    bool has_rule_looked_up, is_visited;
    bool is_unbounded; // It leads to a marker within the core library.
} Node;

typedef struct Walk {
    Arena *arena;
    CallProver prover;
    Node *nodes;        // By the id of a method.
    bool *is_data_seen; // By the id of the data.
    bool *is_selector_seen;
    VECTOR(const Method *) visited;
    VECTOR(const Edge *) edges;
    bool skips_hidden_types; // It takes for granted that only proved calls make objects of these.
    bool makes_hidden_type;  // That has turned out to be wrong.
} Walk;

bool needs_proof(Method *const *markers) {
    for (size_t i = 0; i < COUNT_OF(unbounded_markers); i++)
        if (markers[unbounded_markers[i]]) return true;
    return false;
}

static const CallRule *rule_of(Walk *walk, const Method *method) {
    Node *node = &walk->nodes[method->id];
    if (!node->has_rule_looked_up) node->rule = find_call_rule(&walk->prover, method);
    node->has_rule_looked_up = true;
    return node->rule;
}

static bool is_proved(Walk *walk, const Method *callee, const Method *caller, const Instruction *call) {
    const CallRule *rule = rule_of(walk, callee);
    return rule && prove_call(&walk->prover, rule, callee, call ? caller : NULL, call);
}

static void add_edge(Walk *walk, Edge edge, const Instruction *call) {
    if (is_proved(walk, edge.target, edge.caller, call)) return;
    Node *node = &walk->nodes[edge.target->id];
    if (!node->is_visited) PUSH(walk->arena, &walk->visited, edge.target);
    node->is_visited = true;
    if (!is_of_core_library(edge.target)) return;
    edge.next = node->incoming;
    node->incoming = arena_copy(walk->arena, &edge, sizeof edge);
    PUSH(walk->arena, &walk->edges, node->incoming);
}

static void follow(Walk *walk, const Method *caller, const Method *target, const Instruction *call) {
    add_edge(walk, (Edge){.caller = caller, .named = target, .target = target}, call);
}

// Such a call may run nearly any code, so it says nothing about its caller. A class's own virtual methods do.
static bool is_general(const Method *selector) {
    return selector->owner->kind == TYPE_INTERFACE || selector->owner == selector->owner->program->object_type;
}

static void follow_virtual(Walk *walk, const Method *caller, const Method *named, const Instruction *call) {
    if (!named->selector || is_proved(walk, named, caller, call)) return;
    // These have thousands of callers and of targets. No rule for one looks at the call, so one caller stands for all.
    if (is_general(named) && walk->is_selector_seen[named->id]) return;
    walk->is_selector_seen[named->id] = true;
    FOR_EACH (target, &named->selector->targets)
        if (!walk->skips_hidden_types || !is_hidden_by_proved_calls(target.type))
            add_edge(walk, (Edge){.caller = caller, .named = named, .target = target.method}, call);
}

static void follow_data(Walk *walk, const Method *user, const Data *first) {
    VECTOR(const Data *) pending = {0};
    if (!walk->is_data_seen[first->id]) PUSH(walk->arena, &pending, first);
    while (pending.count) {
        const Data *data = POP(&pending);
        if (walk->is_data_seen[data->id]) continue;
        walk->is_data_seen[data->id] = true;
        walk->makes_hidden_type |= data->type && is_hidden_by_proved_calls(data->type);
        FOR_EACH (pointer, &data->pointers) {
            if (pointer.data) PUSH(walk->arena, &pending, pointer.data);
            if (pointer.method) follow(walk, user, pointer.method, NULL);
        }
    }
}

static void follow_location(Walk *walk, const Method *user, const Location *location) {
    for (; location; location = location->base) {
        if (location->kind == LOCATION_FUNCTION) follow(walk, user, location->method, NULL);
        if (location->kind == LOCATION_DATA || location->kind == LOCATION_STATIC)
            follow_data(walk, user, location->data);
    }
}

static void follow_instruction(Walk *walk, const Method *method, const Instruction *instruction) {
    for (uint32_t i = 0; i < instruction->source_count; i++) follow_location(walk, method, instruction->sources[i]);
    follow_location(walk, method, instruction->destination);
    if (instruction->op == OP_NEW) walk->makes_hidden_type |= is_hidden_by_proved_calls(instruction->type);
    if (instruction->op == OP_CALL) follow(walk, method, instruction->method, instruction);
    if (instruction->op == OP_CALL_VIRTUAL) follow_virtual(walk, method, instruction->method, instruction);
    if (instruction->op == OP_VIRTUAL_FUNCTION) follow_virtual(walk, method, instruction->method, NULL);
    if (instruction->op == OP_CHECK_INIT && instruction->type->startup->initializer)
        follow_data(walk, method, instruction->type->startup->initializer);
}

static void follow_body(Walk *walk, const Method *method) {
    if (!method->body || !(method->flags & METHOD_IS_REACHED)) return;
    FOR_EACH (block, &method->body->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) follow_instruction(walk, method, instruction);
        for (const Handler *handler = block->handler; handler; handler = handler->outer)
            if (handler->filter) follow(walk, method, handler->filter, NULL);
    }
}

// Whether the edge is a step in how the core library does what it was asked, and so is not the place to report.
static bool is_inner(const Edge *edge) {
    return edge->caller && is_of_core_library(edge->caller) &&
           (edge->named == edge->target || !is_general(edge->named));
}

static void mark_unbounded(Walk *walk, const Method *marker) {
    VECTOR(const Method *) pending = {0};
    PUSH(walk->arena, &pending, marker);
    while (pending.count) {
        Node *node = &walk->nodes[POP(&pending)->id];
        if (node->is_unbounded) continue;
        node->is_unbounded = true;
        for (const Edge *edge = node->incoming; edge; edge = edge->next)
            if (is_inner(edge)) PUSH(walk->arena, &pending, edge->caller);
    }
}

static void walk_program(Walk *walk, const MethodList *invoked) {
    const Program *program = walk->prover.frontend->program;
    walk->nodes = NEW_ARRAY(walk->arena, Node, program->methods.count);
    walk->is_data_seen = NEW_ARRAY(walk->arena, bool, program->data.count);
    walk->is_selector_seen = NEW_ARRAY(walk->arena, bool, program->methods.count);
    walk->visited.count = walk->edges.count = 0;
    // A proved call may run any of the user's code, as through a Binder, so all of that counts as a root.
    FOR_EACH (method, &program->reached)
        if (!(method->flags & METHOD_IS_FRAMEWORK)) follow(walk, NULL, method, NULL);
    FOR_EACH (method, &program->exports) follow(walk, NULL, method, NULL);
    FOR_EACH (method, &program->kept) follow(walk, NULL, method, NULL);
    FOR_EACH (method, invoked) follow(walk, NULL, method, NULL);
    FOR_EACH (method, &walk->visited) follow_body(walk, method);
}

// A root is named only if no call is, as it is then most often there because of one.
static void find_unproved_calls(Walk *walk, Method *const *markers, Proof *proof) {
    for (size_t i = 0; i < COUNT_OF(unbounded_markers); i++)
        if (markers[unbounded_markers[i]]) mark_unbounded(walk, markers[unbounded_markers[i]]);
    for (int wants_root = 0; wants_root < 2 && !proof->unproved.count; wants_root++) {
        FOR_EACH (edge, &walk->edges) {
            bool is_root = !edge->caller;
            if (is_inner(edge) || !walk->nodes[edge->target->id].is_unbounded || is_root != wants_root) continue;
            const Method *callee = is_general(edge->named) ? edge->target : edge->named;
            PUSH(walk->arena, &proof->unproved, (UnprovedCall){edge->caller, callee, rule_of(walk, callee) != NULL});
        }
    }
}

Proof prove_closed(Frontend *frontend, Method *const *markers, const MethodList *invoked, Arena *arena) {
    Proof proof = {0};
    Walk walk = {.arena = arena,
                 .prover = {.frontend = frontend, .arena = arena, .demands = &proof.demands},
                 .skips_hidden_types = true};
    walk_program(&walk, invoked);
    find_unproved_calls(&walk, markers, &proof);
    if (walk.makes_hidden_type && !proof.unproved.count) {
        walk.skips_hidden_types = false;
        walk_program(&walk, invoked);
        find_unproved_calls(&walk, markers, &proof);
    }
    proof.demands.is_unbounded = proof.unproved.count;
    return proof;
}
