// What passes may ask about the whole of a closed program while its methods are optimised in parallel.
//
// Methods are ranked, callees first. A method sees the optimised body of one with a lower rank, and waits for it if
// need be. Of any other it sees the body that the early passes left, which nothing changes meanwhile. So what it sees
// never depends on timing.
#pragma once

#include "opt/analysis/summary.h"
#include "opt/program/flow.h"

typedef struct World World;

// Gives the summary of a callee, which has no body if it is not to be looked into. It may load and optimise the callee.
typedef struct CalleeSource {
    const Summary *(*summarise)(void *context, Method *callee);
    void *context;
} CalleeSource;

// Ranks the reached methods, and sets METHOD_NEVER_RETURNS on those that have no `return`. For speed, it also works
// out the flow of objects and, if there is no profile, which methods are hot.
World *world_new(Program *program, uint32_t thread_count, bool is_for_speed);
// For a pass that runs by itself: each method that has a body is seen as it is now.
World *world_new_unranked(Program *program);
void world_free(World *world);
// For methods that are compiled one by one, in a program that is never complete. It lives in the arena.
World *world_on_demand(Arena *arena, Program *program, CalleeSource callees);
bool world_is_on_demand(const World *world);

// The reached methods that have a body, by rank.
const MethodList *world_methods(const World *world);
// Publishes the optimised body, which must not change until every method has one. It frees the early bodies that no
// method will look at again, so from the first call on, a pass must ask world_summary for any body but its own.
void world_finish(World *world, Function *optimised, Arena *scratch);
// Once every method has its optimised body, makes that its `body`.
void world_adopt_bodies(World *world);

// The callee as this caller may see it. This waits for the callee's optimised body if the callee ranks lower.
const Summary *world_summary(World *world, const Method *caller, const Method *callee);
// The targets of the delegates of this type that the program's code makes or its image holds, or null if there are
// none or more than a few. The list is only a hint: a multicast delegate, or one of a variant type, may have other
// targets.
const MethodList *world_delegate_targets(const World *world, const Type *type);
// Null for a world that is made on demand.
const Flow *world_flow(const World *world);
// Whether one call instruction is all that refers to the method.
bool world_has_one_caller(const World *world, const Method *method);
// The selector's targets, less many of those whose type is not assignable to `known`, which may be null.
TargetList world_targets(const World *world, const Selector *selector, Type *known, Arena *scratch);
// False only if no object can ever pass a test for this type.
bool world_may_have_instance(World *world, Type *type);
// Whether an array of this element type is exactly that: no other type in the program is assignable to the element.
bool world_is_leaf_class(const World *world, const Type *type);
