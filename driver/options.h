// The options of one run of pencil: what the command line says, and then what input/input.h finds out.
#pragma once

#include "backend/backend.h"
#include "driver/usage.h"
#include "frontend/frontend.h"
#include "opt/pipeline.h"
#include "opt/profile/profile.h"

// What `--after` takes besides the name of a pass.
#define AFTER_CIL "cil"
#define AFTER_IMPORT "import"
#define AFTER_REGALLOC "regalloc"
#define AFTER_ASM "asm"
#define AFTER_ALL "all"

typedef enum ViewFormat { VIEW_TEXT, VIEW_DOT, VIEW_HTML, VIEW_JSON } ViewFormat;

// A file that the program reads from its folder.
typedef struct ContentFile {
    const char *source;
    const char *name; // Its path from the program's folder.
} ContentFile;
typedef VECTOR(ContentFile) ContentList;

typedef struct Options {
    Command command;
    Command topic; // Of the help.
    const char *input;
    const char *output, *depfile; // Either may be null, but `pencil build` has an output once its input is prepared.
    const char *framework;        // Or null.
    const char *pattern, *after;  // Either may be null.
    const char *against; // The flags of another build for `pencil ir`, or an earlier report for `pencil size`. Or null.
    struct Options *other_build; // These options with those flags added.
    bool is_other_build;
    StringList references, disabled, passes;
    const char *configuration; // Or null.
    StringList properties;     // For MSBuild, as NAME=VALUE.
    StringList descriptors;    // Files that say what reflection needs.
    StringList carried;        // More assemblies for an open program to carry.
    StringList profile_files;
    StringList linked_files, bound_libraries;
    const char *msbuild_notes; // Set if MSBuild has started pencil.
    StringList arguments;      // For the program that is run.
    StringList modules, disks; // These and the next two lines are for the machine of a kernel that is run.
    uint32_t core_count, host_port, kernel_port;
    const char *kernel_flag; // The last flag that has set one of them, or null.
    OptimizationLevel level;
    CpuLevel cpu_level;
    Platform platform;
    OutputKind output_kind;
    ViewFormat format;
    uint32_t thread_count;
    double start_time; // As now_in_seconds gives it.
    bool has_level, has_platform, has_cpu_level, has_step_limit;
    uint64_t step_limit; // Of --bisect.
    bool writes_debug_info, uses_debugger;
    bool is_open, is_closed; // Whether or not it needs the late compiler.
    bool explains_opening;   // `pencil why --late`
    LateShare late_share;
    bool instruments, shows_weights;
    bool is_static;
    const char *runtime_identifier; // Or null.
    bool strip, is_strict, verify, verifies_text, shows_statistics, shows_remarks, shows_diff;

    // prepare_input fills in the rest.
    const char *assembly;                   // The input, or what has been made from it.
    const char *name;                       // Of the program.
    StringList sources;                     // The user's files that the build depends on, besides assemblies.
    const char *project;                    // The one that MSBuild is building, or null.
    bool is_from_source;                    // The input is a project or a C# file.
    const char *run_arguments, *run_folder; // What the project sets for `dotnet run`. Either may be null or empty.
    ContentList content_files; // What `dotnet publish` would copy for the project. Only `pencil build` has them all.
    const char *content_root;  // The project's folder, if wildcards take content from there. Or null.
    StringList runtime_files;  // The names of .NET's own native files in a self-contained application's folder.
    StringList project_frameworks; // The names that the project refers to. A library has no other list of them.
    StringList upper_frameworks;   // The folders of those that it needs besides Microsoft.NETCore.App.
    StringList native_libraries;
    const Profile *profile; // Or null.
    KeptNameList kept;
    SwitchList switches; // Those that flags set come first, and win.
    bool has_app_folder; // The assembly's folder holds the program's other files too.
    const char *cache;   // The input's folder in the cache, if it has needed one.
    int cache_lock;
} Options;

// Returns false after a usage error. The options point into the arguments and the diagnostics' arena.
bool parse_options(int count, char **arguments, Options *options, Diagnostics *diagnostics);
// Sets what a runtime identifier means, or reports that pencil cannot compile for it. `place` starts that message.
void take_runtime_identifier(Options *options, const char *name, const char *place, Diagnostics *diagnostics);
// Reports an error if the platform cannot have that kind of output. A project may choose the platform.
void check_output_kind(const Options *options, Diagnostics *diagnostics);
// MSBuild's configuration. Only a build for the debugger has the C# compiler leave the code unoptimised.
const char *configuration_of(const Options *options);
// The highest that the processor has on which pencil runs.
CpuLevel native_cpu_level(void);
