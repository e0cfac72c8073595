#include "frontend/import/thread-use.h"

#include "frontend/load/definitions.h"
#include "frontend/load/methods.h"

#define THREADING "Pencil.Threading"

bool builds_for_threads(Builder *builder) {
    Frontend *frontend = builder->frontend;
    MethodSource *source = method_source(builder->method);
    if (!program_target(frontend->program).has_threads) return false;
    if (!frontend->program->has_threads && !source->is_provisional) {
        source->is_provisional = true;
        PUSH(frontend->arena, &frontend->one_thread_bodies, builder->method);
    }
    return frontend->program->has_threads;
}

void emit_use_of_threads(Builder *builder) { call_known(builder, THREADING, "Use", 0, NULL); }

static bool makes_finalizable_objects(const Program *program) {
    FOR_EACH (type, &program->constructed)
        if (type->flags & TYPE_HAS_FINALIZER) return true;
    return false;
}

void find_bodies_without_threads(Frontend *frontend, MethodList *stale) {
    Program *program = frontend->program;
    if (program->has_threads || !program_target(program).has_threads) return;
    program->has_threads = known_method(frontend, THREADING, "Use", 0, NULL)->flags & METHOD_IS_REACHED ||
                           makes_finalizable_objects(program);
    if (program->has_threads)
        FOR_EACH (method, &frontend->one_thread_bodies) PUSH(frontend->arena, stale, method);
}

static bool is_used(Builder *builder, Method *method, int detail) {
    (void)detail;
    return fold_call(builder, method, builds_for_threads(builder));
}

static bool is_possible(Builder *builder, Method *method, int detail) {
    (void)detail;
    return fold_call(builder, method, program_target(builder->frontend->program).has_threads);
}

// An iterator asks only to decide whether it can be its own enumerator. So unlike other code, it may get the main
// thread's number at build time.
static bool current_thread_id(Builder *builder, Method *method, int detail) {
    (void)method, (void)detail;
    Type *owner = builder->method->owner;
    bool asks_for_reuse = !strcmp(builder->method->name, ".ctor") || strstr(builder->method->name, "GetEnumerator");
    bool is_iterator = (builder->is_trusted || owner->name[0] == '<') && !(owner->flags & TYPE_IS_OPEN) &&
                       type_is_assignable(owner, known_type(builder->frontend, "System.Collections.IEnumerator"));
    if (!asks_for_reuse || !is_iterator) return false;
    call_known(builder, "Pencil.Threads", "IdAtAnyTime", 0, NULL);
    return true;
}

const Intrinsic thread_intrinsics[] = {
    {THREADING, "get_IsUsed", 0, is_used, 0},
    {THREADING, "get_IsPossible", 0, is_possible, 0},
    {"System.Environment", "get_CurrentManagedThreadId", 0, current_thread_id, 0},
    {0},
};
