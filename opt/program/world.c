#include "opt/program/world.h"

#include <pthread.h>
#include <string.h>

#include "base/parallel.h"
#include "ir/subtypes.h"
#include "opt/program/heat.h"

enum { FEW_TARGETS = 3, MANY_TARGETS = 12 };

// What the world knows of one method. `early` summarises its body before the main stage, and `late` after.
typedef struct Member {
    Summary early, late;
    Function *optimised; // With `late`, it is guarded by the world's lock.
    MethodList callees;
    uint32_t reference_count;
    uint32_t height; // One more than its highest callee's, cycles apart. Zero until the search leaves it.
    uint32_t rank;
    bool is_visited;
} Member;

typedef enum Verdict { VERDICT_UNKNOWN, VERDICT_NO_INSTANCE, VERDICT_INSTANCE } Verdict;

struct World {
    Arena arena;
    Program *program;
    Member *members; // By method id.
    MethodList ranked;
    uint32_t finished_count;   // Every method of a lower rank has been optimised. The lock guards it.
    _Atomic uint8_t *verdicts; // By type id. Threads that race to fill one in agree.
    Map delegate_targets;      // A MethodList by type id.
    bool *has_subclass;        // By type id.
    Flow *flow;
    Subtypes constructed;
    TypeList chameleons;  // The constructed types whose targets may serve objects of other types.
    Map targets;          // Those of the selectors that have many, by target_key.
    CalleeSource callees; // Only of a world that is made on demand. That has none of the above.
    // It is called through a pointer so that the late compiler, which never waits, links nothing of threads.
    void (*await)(World *world, const Member *member);
    pthread_mutex_t lock;
    pthread_cond_t has_finished;
};

static void await_optimised(World *world, const Member *member) {
    pthread_mutex_lock(&world->lock);
    while (!member->optimised) pthread_cond_wait(&world->has_finished, &world->lock);
    pthread_mutex_unlock(&world->lock);
}

static uint64_t target_key(const Selector *selector, const Type *type) {
    return (uint64_t)selector->method->id << 32 | type->id;
}

static void index_targets(World *world) {
    const Program *program = world->program;
    world->constructed.arena = &world->arena;
    FOR_EACH (type, &program->constructed) {
        subtypes_add(&world->constructed, type, NULL);
        if (type == program->array_class || (type->flags & TYPE_IS_DYNAMIC_CASTABLE))
            PUSH(&world->arena, &world->chameleons, type);
    }
    FOR_EACH (selector, &program->selectors) {
        for (uint32_t i = 0; selector->targets.count >= MANY_TARGETS && i < selector->targets.count; i++) {
            Target *target = &selector->targets.items[i];
            map_put(&world->arena, &world->targets, target_key(selector, target->type), target);
        }
    }
}

static World *allocate_world(Program *program) {
    Arena arena = {0};
    World *world = NEW(&arena, World);
    world->arena = arena;
    world->program = program;
    world->members = NEW_ARRAY(&world->arena, Member, program->methods.count);
    world->verdicts = NEW_ARRAY(&world->arena, _Atomic uint8_t, program->types.count);
    world->has_subclass = NEW_ARRAY(&world->arena, bool, program->types.count);
    FOR_EACH (type, &program->types)
        if (type->base) world->has_subclass[type->base->id] = true;
    index_targets(world);
    world->await = await_optimised;
    pthread_mutex_init(&world->lock, NULL);
    pthread_cond_init(&world->has_finished, NULL);
    return world;
}

void world_free(World *world) {
    pthread_mutex_destroy(&world->lock);
    pthread_cond_destroy(&world->has_finished);
    Arena arena = world->arena; // The world lies inside it.
    arena_free(&arena);
}

static void add_callee(World *world, Member *caller, Method *callee, uint32_t weight) {
    world->members[callee->id].reference_count += weight;
    if (callee->body) PUSH(&world->arena, &caller->callees, callee);
}

static void add_delegate_target(World *world, const Type *type, Method *target) {
    if (!type || !(type->flags & TYPE_IS_DELEGATE) || !target) return;
    MethodList *targets = map_get(&world->delegate_targets, type->id);
    if (!targets) map_put(&world->arena, &world->delegate_targets, type->id, targets = NEW(&world->arena, MethodList));
    FOR_EACH (known, targets)
        if (known == target) return;
    if (targets->count <= FEW_TARGETS) PUSH(&world->arena, targets, target);
}

static void find_delegate_targets(World *world, const MethodList *methods) {
    FOR_EACH (method, methods)
        for (uint32_t i = 0; method->body && i < method->body->blocks.count; i++)
            FOR_EACH_INSTRUCTION (made, method->body->blocks.items[i])
                if (made->op == OP_NEW) add_delegate_target(world, made->type, new_delegate_target(made));
    FOR_EACH (data, &world->program->data)
        FOR_EACH (pointer, &data->pointers) add_delegate_target(world, data->type, pointer.method);
}

const MethodList *world_delegate_targets(const World *world, const Type *type) {
    const MethodList *targets = type ? map_get(&world->delegate_targets, type->id) : NULL;
    return targets && targets->count <= FEW_TARGETS ? targets : NULL;
}

static void note_references(World *world, const Method *caller, Instruction *instruction) {
    enum { MANY_REFERENCES = 2 };
    Member *member = &world->members[caller->id];
    if (instruction->op == OP_CALL_VIRTUAL || instruction->op == OP_CALL_INDIRECT) {
        TargetList likely = flow_likely_targets(world->flow, caller, instruction);
        FOR_EACH (target, &likely) add_callee(world, member, target.method, MANY_REFERENCES);
    }
    const Location *code = instruction->op == OP_MOVE ? instruction->sources[0] : NULL;
    bool may_load_code = code && code->kind == LOCATION_FIELD && code->storage == STORAGE_I8;
    const MethodList *targets = may_load_code ? world_delegate_targets(world, code->base->type) : NULL;
    for (uint32_t i = 0; targets && i < targets->count; i++)
        add_callee(world, member, targets->items[i], MANY_REFERENCES);
    if (instruction->op == OP_CALL) add_callee(world, member, instruction->method, 1);
    const Selector *selector = instruction->op == OP_CALL_VIRTUAL ? instruction->method->selector : NULL;
    if (selector && selector->targets.count <= FEW_TARGETS) {
        FOR_EACH (target, &selector->targets)
            if (target.method) add_callee(world, member, target.method, MANY_REFERENCES);
    }
    for (uint32_t i = 0; i < instruction->source_count; i++)
        if (instruction->sources[i]->kind == LOCATION_FUNCTION)
            add_callee(world, member, instruction->sources[i]->method, MANY_REFERENCES);
}

static void find_callees(World *world) {
    FOR_EACH (method, &world->ranked) {
        bool returns = false;
        FOR_EACH (block, &method->body->blocks) {
            returns |= block->last->op == OP_RETURN;
            FOR_EACH_INSTRUCTION (instruction, block) note_references(world, method, instruction);
        }
        if (!returns) method->flags |= METHOD_NEVER_RETURNS;
    }
    FOR_EACH (selector, &world->program->selectors)
        FOR_EACH (target, &selector->targets)
            if (target.method) world->members[target.method->id].reference_count++;
    FOR_EACH (method, &world->program->exports) world->members[method->id].reference_count++;
}

typedef struct Visit {
    Member *member;
    uint32_t next_callee;
} Visit;

static void find_heights(World *world) {
    VECTOR(Visit) stack = {0};
    FOR_EACH (root, &world->ranked) {
        Member *next = &world->members[root->id];
        do {
            if (next && !next->is_visited) {
                next->is_visited = true;
                PUSH(&world->arena, &stack, (Visit){next, 0});
            }
            if (!stack.count) break;
            Visit *visit = &LAST(&stack);
            const MethodList *callees = &visit->member->callees;
            next =
                visit->next_callee < callees->count ? &world->members[callees->items[visit->next_callee++]->id] : NULL;
            if (next) continue;
            uint32_t highest = 0;
            FOR_EACH (callee, callees)
                if (world->members[callee->id].height > highest) highest = world->members[callee->id].height;
            POP(&stack).member->height = highest + 1;
        } while (stack.count);
    }
}

// Sorting by height keeps a method far from its callees in the order, so threads seldom wait.
static void rank_by_height(World *world) {
    uint32_t count = world->ranked.count;
    uint32_t *starts = NEW_ARRAY(&world->arena, uint32_t, count + 2);
    FOR_EACH (method, &world->ranked) starts[world->members[method->id].height + 1]++;
    for (uint32_t height = 1; height <= count; height++) starts[height] += starts[height - 1];
    Method **sorted = NEW_ARRAY(&world->arena, Method *, count);
    FOR_EACH (method, &world->ranked) {
        Member *member = &world->members[method->id];
        member->rank = starts[member->height]++;
        sorted[member->rank] = method;
    }
    world->ranked = (MethodList){sorted, count, count};
}

static void summarise_early(void *context, uint32_t index, Arena *scratch) {
    World *world = context;
    const Method *method = world->ranked.items[index];
    world->members[method->id].early = summarise(method->body, scratch);
}

World *world_new(Program *program, uint32_t thread_count, bool is_for_speed) {
    World *world = allocate_world(program);
    FOR_EACH (method, &program->reached)
        if (method->body) PUSH(&world->arena, &world->ranked, method);
    find_delegate_targets(world, &world->ranked);
    if (is_for_speed) world->flow = flow_new(program, &world->ranked, &world->arena);
    find_callees(world);
    find_heights(world);
    rank_by_height(world);
    if (is_for_speed && !program->has_profile) estimate_heat(&world->ranked, world->flow);
    parallel_for(thread_count, world->ranked.count, summarise_early, world);
    return world;
}

World *world_new_unranked(Program *program) {
    World *world = allocate_world(program);
    find_delegate_targets(world, &program->methods);
    world->flow = flow_new(program, &program->methods, &world->arena);
    FOR_EACH (method, &program->methods)
        if (method->body) world->members[method->id].early = summarise(method->body, &world->arena);
    return world;
}

World *world_on_demand(Arena *arena, Program *program, CalleeSource callees) {
    World *world = NEW(arena, World);
    world->program = program;
    world->callees = callees;
    return world;
}

bool world_is_on_demand(const World *world) { return world->callees.summarise != NULL; }

const MethodList *world_methods(const World *world) { return &world->ranked; }

void world_finish(World *world, Function *optimised, Arena *scratch) {
    Summary summary = summarise(optimised, scratch);
    Member *member = &world->members[optimised->method->id];
    pthread_mutex_lock(&world->lock);
    member->late = summary;
    member->optimised = optimised;
    uint32_t first = world->finished_count;
    while (world->finished_count < world->ranked.count &&
           world->members[world->ranked.items[world->finished_count]->id].optimised)
        world->finished_count++;
    uint32_t end = world->finished_count;
    pthread_cond_broadcast(&world->has_finished);
    pthread_mutex_unlock(&world->lock);
    // Only a method of the same or a lower rank looks at an early body.
    for (uint32_t rank = first; rank < end; rank++) function_free(world->ranked.items[rank]->body);
}

void world_adopt_bodies(World *world) {
    FOR_EACH (method, &world->ranked) {
        Member *member = &world->members[method->id];
        method->body = member->optimised;
        member->early = member->late;
    }
}

const Summary *world_summary(World *world, const Method *caller, const Method *callee) {
    if (world_is_on_demand(world)) return world->callees.summarise(world->callees.context, (Method *)callee);
    const Member *member = &world->members[callee->id];
    if (!member->early.body || member->rank >= world->members[caller->id].rank) return &member->early;
    world->await(world, member);
    return &member->late;
}

const Flow *world_flow(const World *world) { return world->flow; }

bool world_has_one_caller(const World *world, const Method *method) {
    return !world_is_on_demand(world) && world->members[method->id].reference_count == 1;
}

// Array types are also made at run time, so neither they nor their interfaces can be ruled out.
static bool may_fit_array(const World *world, Type *type) {
    static const char collections[] = "System.Collections";
    Type *array_class = world->program->array_class;
    if (type_is_array(type) || (array_class && type_is_assignable(array_class, type))) return true;
    return type->kind == TYPE_INTERFACE && type->name_space &&
           strncmp(type->name_space, collections, sizeof collections - 1) == 0;
}

static bool find_instance(const World *world, Type *type) {
    if (type->kind == TYPE_VALUE || may_fit_array(world, type)) return true; // The stubs box by descriptor.
    Arena scratch = {0};
    bool has_instance = subtypes_of(&world->constructed, type, &scratch).count;
    arena_free(&scratch);
    return has_instance;
}

static void add_target(const World *world, const Selector *selector, const Type *type, TargetList *list, Arena *arena) {
    const Target *target = map_get(&world->targets, target_key(selector, type));
    if (target) PUSH(arena, list, *target);
}

TargetList world_targets(const World *world, const Selector *selector, Type *known, Arena *scratch) {
    bool is_narrow = known && known != selector_receiver(selector) && !type_is_array(known) && !known->variances;
    if (!is_narrow || selector->targets.count < MANY_TARGETS) return selector->targets;
    IndexList places = subtypes_of(&world->constructed, known, scratch);
    if (places.count * 4 > selector->targets.count) return selector->targets;
    TargetList targets = {0};
    FOR_EACH (place, &places) add_target(world, selector, world->constructed.members.items[place], &targets, scratch);
    FOR_EACH (type, &world->chameleons)
        if (!type_is_assignable(type, known)) add_target(world, selector, type, &targets, scratch);
    return targets;
}

bool world_may_have_instance(World *world, Type *type) {
    if (!program_is_closed(world->program)) return true;
    if (world->verdicts[type->id] == VERDICT_UNKNOWN)
        world->verdicts[type->id] = find_instance(world, type) ? VERDICT_INSTANCE : VERDICT_NO_INSTANCE;
    return world->verdicts[type->id] == VERDICT_INSTANCE;
}

bool world_is_leaf_class(const World *world, const Type *type) {
    return program_is_closed(world->program) && type->kind == TYPE_CLASS && type != world->program->object_type &&
           !(type->flags & (TYPE_IS_VARIANT | TYPE_IS_ABSTRACT)) && !world->has_subclass[type->id];
}
