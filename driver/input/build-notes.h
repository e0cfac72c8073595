// The notes of a build: what MSBuild has found out about a project, such as its sources, its outputs and its settings
// for pencil. pencil makes MSBuild import Pencil.Notes.targets, which writes one file of notes for each project.
#pragma once

#include "driver/options.h"

typedef StringList Notes; // Lines like NAME=VALUE.

Notes read_notes(const char *path, Diagnostics *diagnostics);
StringList note_values(Arena *arena, const Notes *notes, const char *name);
// Empty if there is none.
const char *note_value(Arena *arena, const Notes *notes, const char *name);

// Takes the project's settings where the flags have none.
void apply_notes(Options *options, const Notes *notes, Diagnostics *diagnostics);
