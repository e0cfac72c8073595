// Reads a project's file and those that it imports, for what can be known without MSBuild: whether they are
// well-formed, where a property is set, and what a build may depend on besides its items.
#pragma once

#include "base/map.h"
#include "driver/input/stamp.h"

// It starts zeroed but for the stamp, which gets the files and the variables of the environment that they mention.
typedef struct ProjectFiles {
    Stamp *stamp;
    StringList paths;
    BytesMap seen, places;
    // The files have targets or functions of their own, or name files in a way that only MSBuild can follow.
    // No stamp can then tell that a build would change nothing.
    bool is_unpredictable;
} ProjectFiles;

// `path` is absolute. If that file is broken, it is an error. A fault in an import is left for MSBuild to report.
void read_project_files(ProjectFiles *files, const char *path, Diagnostics *diagnostics);
// "FILE:LINE" of the last element that sets the property, or null.
const char *place_of_property(const ProjectFiles *files, const char *name);
