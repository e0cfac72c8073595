// Takes an assembly through the layers, as far as a command needs.
#pragma once

#include "driver/options.h"

typedef enum Phase { PHASE_OPEN, PHASE_REACH, PHASE_OPTIMIZE, PHASE_GENERATE, PHASE_COUNT } Phase;

// Start with the options and the diagnostics. `pipeline.observe` may be set too; it then also sees AFTER_IMPORT.
typedef struct Compilation {
    const Options *options;
    Diagnostics *diagnostics;
    PipelineOptions pipeline;
    Arena arena;
    Program program;
    Runtime *runtime;
    Frontend *frontend;
    Buffer executable;
    Phase next_phase;
    double seconds[PHASE_COUNT];
} Compilation;

// Runs the phases up to and including `last` that have not run yet. Returns false after an error.
bool compile_through(Compilation *compilation, Phase last);
// Prints the statistics, if they were asked for, and frees everything.
void compilation_finish(Compilation *compilation);
