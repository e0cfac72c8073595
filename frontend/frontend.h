// Reads an assembly and what it references, and fills a Program with all that its entry point can reach.
// Faults in the input go to the Diagnostics. All memory but function bodies is in the program's arena.
#pragma once

#include "base/diagnostics.h"
#include "ir/function.h"

typedef struct Frontend Frontend;

// Something to keep whole, if the program reaches reflection.
typedef struct KeptName {
    const char *source;   // The file that asks for it.
    const char *assembly; // Null for the input.
    const char *type;     // As Type.GetType takes it, or a pattern with `*`. Null for all types of the assembly.
} KeptName;
typedef VECTOR(KeptName) KeptNameList;

// A setting for AppContext.
typedef struct Switch {
    const char *name, *value;
} Switch;
typedef VECTOR(Switch) SwitchList;

// Rare things that only the whole program shows, but that change how any method is imported. They start as none.
typedef struct Findings {
    StringList written_statics; // The names of `static readonly` fields that are to be no constants.
    bool has_dynamic_casts;     // A class is an IDynamicInterfaceCastable.
    bool has_missing_targets;   // A class has no implementation of an interface's method, or several.
} Findings;

typedef struct FrontendOptions {
    const char *input;
    StringList references; // Files, and folders to search.
    const char *framework; // The folder of System.Private.CoreLib.dll, or null to look for it.
    bool is_strict;        // A reached member that pencil cannot support is an error, not a warning.
    KeptNameList kept;
    SwitchList switches;
    Findings findings;
    void *context;
    // If set, it says what the ILLink.Descriptors.xml in an assembly outside the framework asks to keep.
    KeptNameList (*read_descriptor)(void *context, const char *name, const Buffer *bytes);
    bool (*runtime_defines)(void *context, const char *symbol);
    // Gets each function as it is imported. It folds branches, so that reachability follows only live calls.
    void (*simplify)(void *context, Function *function, Arena *scratch);
    // If set, it gets each reached function before its calls are followed, and may decide how types are initialised.
    void (*preinitialize)(void *context, Function *function, Arena *scratch);
} FrontendOptions;

// `program` starts zeroed but for its cpu_level. Returns null after an error.
Frontend *frontend_open(Program *program, const FrontendOptions *options, Diagnostics *diagnostics);
// Imports all that can run, and closes the program. Returns false after an error.
bool frontend_reach(Frontend *frontend);
// Adds what the closed program shows, and returns whether any of that is new. If so the program is wrong, and has to be
// read again with these findings. A program with added roots is only looked at, and adds none.
bool frontend_add_findings(Frontend *frontend, Findings *findings, Arena *arena);
// Unmaps the files. Names of types and methods point into them, so this comes after the program's last use.
void frontend_close(Frontend *frontend);

// The method before this one on a shortest chain of calls from a root. Null for a root.
Method *method_reached_from(const Method *method);
// The first method that makes an object of this type, or null.
Method *type_constructed_by(const Type *type);
// The paths of the assemblies and PDBs that have been read.
StringList frontend_files(const Frontend *frontend);
