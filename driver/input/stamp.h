// A record of all that a result was made from, which tells whether it would come out the same again.
//
// The order of calls is: stamp_new, stamp_check, and then, unless the stamp holds, stamp_start, the work, and
// stamp_write. stamp_add may come at any time after stamp_start, and records the state of that moment. A file that has
// changed since the start may have been read before or after, so it matches no state at the next check.
#pragma once

#include <time.h>

#include "base/diagnostics.h"
#include "base/map.h"

// What a result can depend on. If a path is added with two of these, the earlier in this list counts.
typedef enum Dependence {
    ON_RESULT,      // As ON_FILE, but the work itself may write it. For a folder, the names in it.
    ON_NOTHING,     // A path that plays no part, though it lies in one of the folders.
    ON_FILE,        // Its identity, size and times, or that it is missing. Links are followed.
    ON_FOLDER,      // That it holds no path but those that the stamp names.
    ON_NEARBY_FILE, // As ON_FILE, but nothing shows that the work reads it.
    ON_ASSEMBLIES,  // Each file in a folder that is an assembly or describes one, and their satellites.
    ON_VARIABLES,   // Those of the environment that a list of build-variables.h names.
    ON_SDKS,        // Which versions of the SDK, its packs and the runtime are installed. It takes no name.
    ON_FRAMEWORK,   // What find_framework gives. It takes no name.
} Dependence;

typedef struct StampEntry {
    Dependence dependence;
    const char *name, *state;
} StampEntry;

typedef struct Stamp {
    Arena *arena;
    const char *path, *settings;
    struct timespec start;
    VECTOR(StampEntry *) entries;
    BytesMap by_path;
    bool is_partial; // The work may depend on more than can be named, so the stamp will never hold.
} Stamp;

typedef enum Verdict {
    STAMP_HOLDS,
    STAMP_IS_OLD, // There is none, or files have changed in such a way that their times show it.
    // Something has changed that a tool like Make would miss: a setting, or a file that is no newer than the results.
    STAMP_NEEDS_CLEAN_BUILD,
} Verdict;

enum { SECOND = 1000000000 };
static inline int64_t nanoseconds(struct timespec time) { return time.tv_sec * SECOND + time.tv_nsec; }

// `settings` is text that differs whenever the flags would change the result.
Stamp stamp_new(Arena *arena, const char *path, const char *settings);
// Compares the stamp's file with the present. If it holds, the stamp gets the file's entries.
Verdict stamp_check(Stamp *stamp);
// Until the next stamp_write, every check will ask for a clean build.
void stamp_invalidate(const Stamp *stamp, Diagnostics *diagnostics);

// Every stamp depends on pencil's own executable.
void stamp_start(Stamp *stamp);
void stamp_add(Stamp *stamp, Dependence dependence, const char *name);
// Adds the folder and all that is under it, but for Git's own files and the folders that are results or ON_NOTHING.
void stamp_add_tree(Stamp *stamp, const char *folder);
// Writes nothing after an error.
void stamp_write(const Stamp *stamp, Diagnostics *diagnostics);
// Tells a written stamp of what pencil itself has put among its folders. There need be no stamp at that path.
void stamp_ignore_files(const char *stamp_path, const StringList *paths, Diagnostics *diagnostics);
