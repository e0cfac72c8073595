// Lets a front end go on after an error, as it must in a running program.
//
// What was finished before the error is right. From then on the loader hands out stand-ins, so nothing may be kept:
// either it is not stored, or it is noted here to be undone. Undoing waits until the callers have returned, since they
// rely on it.
#pragma once

#include "frontend/load/sources.h"

// If there has been an error, `recover` will call `undo` on the subject.
void undo_if_failed(Frontend *frontend, void (*undo)(void *subject), void *subject);
// Clears the error. Whatever failed can then be asked for again. Neither the loader nor the importer may be running.
void recover(Frontend *frontend);

static inline bool lacks_assembly(const Problem *problem) {
    return problem && problem->failure && problem->failure->kind == LACKS_ASSEMBLY;
}

// Whether the problem may be stored. A running program may yet be given an assembly that it lacks, or finish a type,
// so there the lack is an error, with the problem as its cause. After any error, nothing may be stored.
bool is_lasting(Frontend *frontend, const Problem *problem);
// The problem that is the cause of the error, or null.
const Problem *cause_of_error(const Frontend *frontend);
