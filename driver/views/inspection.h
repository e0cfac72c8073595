// Compiles a program to get the histories of some of its methods. What the program reaches is compiled as a build does
// it. Making the other methods reachable would change that, since passes know the whole program, so they come from a
// second compilation.
#pragma once

#include "driver/compilation.h"
#include "driver/views/history.h"

// One of those two compilations.
typedef struct Inspection {
    Compilation compilation;
    Recorder recorder;
    MachineObserver observer;
    HistoryList shown;
} Inspection;

typedef struct InspectedBuild {
    Inspection as_built, unreached;
    Options unreached_options;
    Diagnostics unreached_diagnostics;
    MethodList input_methods;
    HistoryList histories; // Of the methods that the options choose. The input's come first, in its order.
} InspectedBuild;

// The build must then stay where it is, and be closed even after an error.
void inspect_build(InspectedBuild *build, const Options *options, Diagnostics *diagnostics);
// Unless it is to be quiet, this prints the remarks and statistics that were asked for. A zeroed build may be closed.
void close_build(InspectedBuild *build, bool is_quiet);
