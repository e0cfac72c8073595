// One run of the front end. Every part is handed this, and reaches through it only its own state and that of the
// parts before it. All memory but function bodies is in the program's arena, and faults go to the Diagnostics.
#pragma once

#include "base/diagnostics.h"
#include "frontend/frontend-options.h"

typedef struct Assembly Assembly;
typedef struct MethodDefinition MethodDefinition;

typedef struct Frontend {
    Program *program;
    Arena *arena;
    FrontendOptions options;
    Diagnostics *diagnostics;
    Assembly *input, *core, *stubs;
    MethodDefinition *entry_point; // Null in a library.

    struct AssemblySet *assemblies;    // read/assembly.h
    struct LoaderState *loader;        // load/loader.h
    struct ImporterState *importer;    // import/importer.h
    struct IntrinsicIndex *intrinsics; // Private to intrinsics/intrinsics.c.
    struct InteropState *interop;      // Private to interop/marshaller-requests.c.
    struct ReachState *reach;          // reach/reach-state.h. Null in a run without reachability.
} Frontend;

static inline bool has_failed(const Frontend *frontend) { return frontend->diagnostics->error != NULL; }
