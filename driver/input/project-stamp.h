// Works out, after a build, all that could make MSBuild give another result.
#pragma once

#include "driver/input/build-notes.h"
#include "driver/input/stamp.h"

typedef VECTOR(Notes) NotesList;

// `projects` has the notes of each project of the build. `properties` are those that come from flags and directives,
// as NAME=VALUE. The stamp becomes partial if the projects do more than pencil can follow.
void stamp_add_projects(Stamp *stamp, const NotesList *projects, const StringList *properties);
