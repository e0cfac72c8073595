#include "frontend/import/thread-use.h"

#include "frontend/import/calls.h"
#include "frontend/import/importer.h"
#include "frontend/load/methods.h"

#define THREADING "Pencil.Threading"

bool builds_for_threads(Builder *builder) {
    Frontend *frontend = builder->frontend;
    MethodSource *source = method_source(builder->method);
    if (!frontend->program->has_threads && !source->is_provisional) {
        source->is_provisional = true;
        PUSH(frontend->arena, &frontend->importer->one_thread_bodies, builder->method);
    }
    return frontend->program->has_threads;
}

void emit_use_of_threads(Builder *builder) { call_known(builder, THREADING, "Use", 0, NULL); }

// A kernel does not pay for a scheduler for their sake. Without one, it runs finalizers where it waits.
static bool needs_thread_for_finalizers(const Program *program) {
    if (program_target(program).is_privileged) return false;
    FOR_EACH (type, &program->constructed)
        if (type->flags & TYPE_HAS_FINALIZER) return true;
    return false;
}

void find_bodies_without_threads(Frontend *frontend, MethodList *stale) {
    Program *program = frontend->program;
    if (program->has_threads) return;
    program->has_threads = known_method(frontend, THREADING, "Use", 0, NULL)->flags & METHOD_IS_REACHED ||
                           needs_thread_for_finalizers(program);
    if (program->has_threads)
        FOR_EACH (method, &frontend->importer->one_thread_bodies) PUSH(frontend->arena, stale, method);
}
