// Reads a project's file and those that it imports, for what can be known without MSBuild: whether they are
// well-formed, where a property is set, and what a build may depend on besides its items.
//
// Conditions are taken to hold, so this finds more than a build uses. What it cannot follow sets `is_unpredictable`.
#pragma once

#include "driver/input/build-variables.h"
#include "driver/input/stamp.h"

// A value in one of the files, which may name files.
typedef struct ProjectText {
    const char *text, *file;
    bool must_resolve; // Its paths matter even if they do not look like paths.
} ProjectText;

// It starts zeroed but for `stamp`, which gets each file that is tried, and `variables`, which gets those mentioned.
typedef struct ProjectFiles {
    Stamp *stamp;
    VariableNames *variables;
    const char *folder; // The project's.
    BytesMap seen, places;
    BytesMap values, fixed_values, used_values; // Of properties, by their names in lower case.
    VECTOR(ProjectText) texts;
    // The files run tasks or impure functions of their own, or name files in a way that only MSBuild can follow.
    // No stamp can then tell that a build would change nothing.
    bool is_unpredictable;
} ProjectFiles;

// Gives a property the value that MSBuild is known to have ended with. Call it before reading.
void fix_property(ProjectFiles *files, const char *name, const char *value);
// `path` is absolute. If that file is broken, it is an error. A fault in an import is left for MSBuild to report.
void read_project_files(ProjectFiles *files, const char *path, Diagnostics *diagnostics);
// For a file that the SDK imports by itself. It need not exist.
void read_project_import(ProjectFiles *files, const char *path);
// For a property that comes from a flag, a directive or the environment, as NAME=VALUE.
void add_outside_property(ProjectFiles *files, const char *setting);
// Once all is read: each file that a value could name, and the folder at the top of each wildcard. The files that
// MSBuild could import are read too. The paths need not exist.
void find_named_paths(ProjectFiles *files, StringList *paths, StringList *trees);

// "FILE:LINE" of the last element that sets the property, or null.
const char *place_of_property(const ProjectFiles *files, const char *name);
