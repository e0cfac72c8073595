#include "frontend/load/recovery.h"

#include "frontend/load/loader.h"
#include "frontend/load/unfinished.h"

void undo_if_failed(Frontend *frontend, void (*undo)(void *subject), void *subject) {
    if (has_failed(frontend)) PUSH(frontend->arena, &frontend->loader->undos, (Undo){undo, subject});
}

void recover(Frontend *frontend) {
    FOR_EACH (undo, &frontend->loader->undos) undo.run(undo.subject);
    frontend->loader->undos.count = 0;
    frontend->loader->cause = NULL;
    frontend->diagnostics->error = NULL;
}

bool is_lasting(Frontend *frontend, const Problem *problem) {
    if (has_failed(frontend)) return false;
    bool may_get_assembly = frontend->assemblies->resolve && lacks_assembly(problem);
    if (!may_get_assembly && !is_awaiting(frontend, problem)) return true;
    frontend->diagnostics->error = problem->message;
    frontend->loader->cause = problem;
    return false;
}

const Problem *cause_of_error(const Frontend *frontend) { return frontend->loader->cause; }
