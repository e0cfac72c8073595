// Reads an assembly and what it references, and fills a Program with all that its entry point can reach.
// Faults in the input go to the Diagnostics. All memory but function bodies is in the program's arena.
#pragma once

#include "base/diagnostics.h"
#include "frontend/frontend-options.h"

typedef struct Frontend Frontend;

// `program` starts zeroed but for its cpu_level. Returns null after an error.
Frontend *frontend_open(Program *program, const FrontendOptions *options, Diagnostics *diagnostics);
// Imports all that can run, and completes the program, unless it turns out to need the late compiler that it lacks.
// Returns false after an error.
bool frontend_reach(Frontend *frontend);
// Adds what the program shows, and returns whether any of that is new. If so the program is wrong, and has to be
// read again with these findings. A program with added roots is only looked at, and adds none.
// An open program that has nothing new to show gets its cargo here.
bool frontend_add_findings(Frontend *frontend, Findings *findings, Arena *arena);
// Unmaps the files. Names of types and methods point into them, so this comes after the program's last use.
void frontend_close(Frontend *frontend);

// The method before this one on a shortest chain of calls from a root. Null for a root.
Method *method_reached_from(const Method *method);
// The first method that makes an object of this type, or null.
Method *type_constructed_by(const Type *type);
// The paths of the assemblies and PDBs that have been read.
StringList frontend_files(const Frontend *frontend);
