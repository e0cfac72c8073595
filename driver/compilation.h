// Takes an assembly through the layers, as far as a command needs.
#pragma once

#include "driver/options.h"
#include "driver/reports/remark-list.h"
#include "driver/reports/sizes.h"
#include "driver/reports/statistics.h"
#include "driver/reports/text-check.h"

typedef enum Phase { PHASE_OPEN, PHASE_REACH, PHASE_OPTIMIZE, PHASE_GENERATE, PHASE_COUNT } Phase;

// The caller sets the options and the diagnostics, and may set the fields from there to `is_quiet`.
// `pipeline.observe` also sees AFTER_IMPORT.
typedef struct Compilation {
    const Options *options;
    Diagnostics *diagnostics;
    PipelineOptions pipeline;
    const MachineObserver *machine_observer;
    // PHASE_REACH may start again with a new program. It then tells the observer's context to forget the old one.
    void (*restart_observer)(void *context);
    SizeNode *sizes;       // If set, the output is measured into it.
    bool collects_remarks; // Even without --remarks.
    bool names_variables;  // Even without remarks.
    bool is_quiet;         // compilation_finish prints nothing.
    Remarks remarks;       // In their places once the program is optimised.
    TextCheck text_check;
    Arena arena;
    Program program;
    Runtime *runtime;
    LinkedCode *linked_code; // Or null.
    StringList linked_files; // With the members of thin archives.
    FrontendOptions frontend_options;
    Frontend *frontend;
    Buffer executable;
    Phase next_phase;
    PhaseTimeList phase_times;
} Compilation;

// Runs the phases up to and including `last` that have not run yet. Returns false after an error.
bool compile_through(Compilation *compilation, Phase last);
// The assemblies that have been read, and the files that the input was made from.
StringList files_read(Compilation *compilation);
// Reports an error if the path, which may be null, leads to a file that the compilation has read.
void check_output(Compilation *compilation, const char *path);
// Prints the remarks and statistics that were asked for, and frees everything.
void compilation_finish(Compilation *compilation);
