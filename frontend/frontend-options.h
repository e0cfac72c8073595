// What the user of the front end tells it.
#pragma once

#include "base/buffer.h"
#include "ir/function.h"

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
    bool is_open;               // It needs the late compiler.
    const char *opening;        // What needs it, with the chain of calls. Null if the user has asked for it.
} Findings;

typedef struct AssemblySource AssemblySource;

// How much of what an open program reaches is left to its late compiler all the same, in order to test that.
typedef enum LateShare { NOTHING_LATE, HALF_LATE, ALL_LATE } LateShare;

typedef struct FrontendOptions {
    // What an open program carries. If set, it stands for the source, the input, the references, the framework, the
    // switches, the findings, and the Program's cpu_level, platform, output_kind, debug_level and has_linked_code.
    const uint8_t *cargo;
    const AssemblySource *source; // frontend_open sets it.
    const char *input;
    StringList references;       // Files, and folders to search.
    const char *framework;       // The folder of System.Private.CoreLib.dll, or null to look for it.
    StringList upper_frameworks; // The folders of those that build on it, such as ASP.NET Core.
    bool is_strict;              // A reached member that pencil cannot support is an error, not a warning.
    bool stays_closed;           // What would open the program draws a warning instead.
    bool has_app_folder;         // The assemblies beside the input are the application's.
    StringList carried;          // More assemblies for an open program to carry, by name. "all" is the whole framework.
    StringList late_recipes;     // What a profile says was compiled late. See load/recipes.h.
    KeptNameList kept;
    SwitchList switches;
    Findings findings;
    LateShare late_share;
    uint32_t thread_count;
    void *context;
    // If set, it says what the ILLink.Descriptors.xml in an assembly outside the framework asks to keep.
    KeptNameList (*read_descriptor)(void *context, const char *name, const Buffer *bytes);
    // If set, these keep what is slow to make from one build to the next. The first gives no bytes if it has none.
    Buffer (*recall)(void *context, uint64_t key, Arena *arena);
    void (*remember)(void *context, uint64_t key, const Buffer *bytes);
    bool (*runtime_defines)(void *context, const char *symbol); // Or linked code does, for a linked symbol.
    // These four are set if the program has linked code, except in the late compiler. The first gives null, or what
    // keeps a function of the runtime from working.
    const char *(*runtime_lack)(void *context, const char *symbol);
    bool (*is_library_linked)(void *context, const char *library);
    bool (*is_library_built_in)(void *context, const char *library);
    bool (*is_export_wanted)(void *context, const char *name);
    // If set, it gets each static that has been given its Data, and each thread static, whose offset it must set.
    void (*place_static)(void *context, Field *field);
    // Gets each function as it is imported. It folds branches, so that reachability follows only live calls.
    void (*simplify)(void *context, Function *function, Arena *scratch);
    // If set, it gets each reached function before its calls are followed, and may decide how types are initialised.
    void (*preinitialize)(void *context, Function *function, Arena *scratch);
} FrontendOptions;
