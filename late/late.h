// The late compiler of an open program: what its parts share, and the way in from managed code.
// docs/late-compiler.md describes the design.
#pragma once

#include "abi/late.h"
#include "frontend/load/sources.h"

// There is one, which starts at the first request and is never freed. Only the work of a request may use it.
typedef struct Late {
    Program program;
    Frontend *frontend;
    Diagnostics diagnostics;
    Arena *arena;  // The program's.
    Arena scratch; // Reset after each request.

    struct LateNames *names;           // Private to early-names.c.
    struct LateLinker *linker;         // Private to link.c.
    struct LateSelectors *selectors;   // Private to selectors.c.
    struct LateCompiler *compiler;     // Private to compile.c.
    struct LateReferences *references; // Private to loading/references.c.
    struct LateReflection *reflection; // Private to reflection/. Null until that needs it.
    struct DynamicCompiler *dynamic;   // Private to emit/dynamic-methods.c. Likewise.
    struct LateEmitter *emitter;       // Private to emit/. Likewise.
} Late;

// It runs alone, on the compiler's own stack, while its thread counts as stopped. So it must not allocate objects, run
// managed code or store a reference. It may read an object that the request's caller keeps alive.
typedef uintptr_t LateWork(Late *late, const void *request);

// Called by a function that managed code has called. It gives what the work gives or, if that has failed, throws.
// An error that the work leaves in the diagnostics is a failure too, of the kind FAILS_AS_BAD_IMAGE.
// Work that has failed for want of an assembly is run again, once a load context has been asked for that.
uintptr_t late_request(LateWork *work, const void *details);

// The first failure of a request is the one that is thrown. Both texts are copied, and `name` may be null.
// These return zero, for the work to return.
uintptr_t late_fail(Late *late, LateFailureKind kind, const char *name, const char *message);
uintptr_t late_fail_for(Late *late, const Problem *problem);
bool late_has_failed(const Late *late);
