// The order of the passes, and the loops that run them.
#pragma once

#include "ir/function.h"

typedef enum OptimizationLevel { OPTIMIZE_NONE, OPTIMIZE_SPEED, OPTIMIZE_SIZE } OptimizationLevel;

typedef struct PipelineOptions {
    OptimizationLevel level;
    uint32_t thread_count;
    bool verify;         // After every pass. A failure names the method and the pass, prints the IR and aborts.
    StringList disabled; // Names of optional passes.
    // If set, it is called after each run of each pass. Calls for different functions may come at the same time.
    void (*observe)(void *context, const Function *function, const char *pass);
    void *observer_context;
} PipelineOptions;

typedef struct PassInfo {
    const char *name;
    const char *summary;
    bool is_optional;
} PassInfo;

// Each pass once, in the order of its first run. Returns null past the last.
const PassInfo *pipeline_pass(uint32_t index);

// Takes a freshly imported function to SSA and folds its branches, so that reachability follows only live calls.
// It runs at every level, on one thread, while the program is still open.
void optimize_early(const PipelineOptions *options, Function *function, Arena *scratch);

// Optimises the reached methods of a closed program, callees first, with the same result on any number of threads.
// It may replace a method's body. Each is left as backend/backend.h asks.
void optimize_program(const PipelineOptions *options, Program *program);
