// Objects and archives that are linked into a program: the user's, and those that pencil brings, such as a static
// file's C library. They have a name space of their own, so no symbol of theirs meets one of the runtime's by chance.
//
// A P/Invoke that binds to them has the native symbol LIBRARY!FUNCTION, which is called its linked symbol.
#pragma once

#include "backend/native/archive.h"

// An archive that pencil carries.
typedef struct BuiltInArchive {
    const char *name;
    Cursor bytes;
    Rank rank;
    const char *scope;     // As in NativeObject.
    const char *libraries; // The stems of the names by which a P/Invoke asks for it, each between spaces.
} BuiltInArchive;

typedef struct LinkOptions {
    StringList paths;
    StringList bound_libraries; // If any, only their P/Invokes bind to the user's files. One may be LIBRARY!SYMBOL.
    FileReader reader;
    TargetFacts target;
    OutputKind output_kind;
    bool is_static;

    // The back end fills in the rest.
    const ProcessorAbi *abi;
    VECTOR(BuiltInArchive) archives;
    const char *imports; // All that the shared C library offers, as tools/list-imports prints it. Or empty.
} LinkOptions;

typedef struct LinkedCode LinkedCode;

// Reads the symbols of all files. Returns null after an error. All memory is in the arena.
LinkedCode *linked_code_open(Arena *arena, const LinkOptions *options, Diagnostics *diagnostics);
// Sets `lack` in each section of the runtime that needs a library which this output cannot have.
void linked_code_meet(LinkedCode *linked, Runtime *runtime);

// Whether a P/Invoke with this linked symbol binds to a function.
bool linked_code_defines(const LinkedCode *linked, const char *symbol);
// Whether the user's files take the place of this library, so that what they lack is nowhere else.
bool linked_code_stands_for(const LinkedCode *linked, const char *library);
// Whether one of the archives that pencil carries does.
bool linked_code_has_built_in(const LinkedCode *linked, const char *library);
// Whether the user's files name a function that the program may supply.
bool linked_code_wants(const LinkedCode *linked, const char *name);

// Loads what the complete program needs, and adds it to the runtime that it last met. It is called once.
// What has no definition is an error only if the output turns out to reach it.
void linked_code_join(LinkedCode *linked, Runtime *runtime, const Program *program);
