// The intrinsics that ask whether the program has threads, and which one is running.
#include "frontend/import/thread-use.h"
#include "frontend/intrinsics/intrinsics.h"
#include "frontend/load/definitions.h"

static bool is_used(Builder *builder, Method *method, int detail) {
    (void)detail;
    return fold_call(builder, method, builds_for_threads(builder));
}

static bool finalizes_in_place(Builder *builder, Method *method, int detail) {
    (void)detail;
    return fold_call(builder, method, program_target(builder->frontend->program).is_privileged);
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
    {"Pencil.Threading", "get_IsUsed", 0, is_used, 0},
    {"Pencil.Threading", "get_FinalizesInPlace", 0, finalizes_in_place, 0},
    {"System.Environment", "get_CurrentManagedThreadId", 0, current_thread_id, 0},
    {0},
};
