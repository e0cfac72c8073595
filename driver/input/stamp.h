// A record of all that a result was made from, which tells whether it would come out the same again.
#pragma once

#include <time.h>

#include "base/diagnostics.h"

typedef enum Dependence {
    ON_FILE,       // Its identity, size and times, or that it is missing.
    ON_RESULT,     // Likewise, but the work itself may write it.
    ON_ASSEMBLIES, // Each file in a folder that is an assembly or describes one.
    ON_TREE,       // The names of the files in and under a project's folder.
    ON_VARIABLE,   // Its value in the environment.
    DEPENDENCE_COUNT
} Dependence;

typedef struct Stamp {
    Arena *arena;
    const char *path, *settings;
    struct timespec start;
    StringList names[DEPENDENCE_COUNT];
} Stamp;

// Call it before the work starts. `settings` is text that differs whenever the flags would change the result.
// Every stamp depends on pencil's own executable.
Stamp stamp_new(Arena *arena, const char *path, const char *settings);
// Whether the file has these settings, and all that it lists is as it was. If not, the file is removed.
bool stamp_holds(const Stamp *stamp);
void stamp_add(Stamp *stamp, Dependence dependence, const char *name);
// Writes nothing after an error, or if one of the files has changed since the start.
void stamp_write(const Stamp *stamp, Diagnostics *diagnostics);
