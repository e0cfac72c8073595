// The way into the optimiser. Each imported function goes through optimize_early. Then it either goes through
// optimize_reached and, with the rest of its program, optimize_program; or it is optimised and lowered on demand.
#pragma once

#include "opt/common/pass.h"
#include "opt/program/world.h"

typedef struct PassStatistics {
    _Atomic uint64_t run_count, change_count, nanoseconds;
    _Atomic int64_t removed_count; // Instructions other than nops. It is negative if the pass added more.
} PassStatistics;

// A step is a run of an optional pass that changes something. Steps are taken on one thread, so that the first N are
// the same in every build, whatever the limit. Once it is reached, only the required passes run.
typedef struct Bisection {
    uint64_t step_limit;
    // The pipeline fills in the rest. The last two are null until a step is taken.
    uint64_t step_count;
    const Method *last_method;
    const char *last_pass;
} Bisection;

typedef struct PipelineOptions {
    OptimizationLevel level;
    uint32_t thread_count;
    StringList disabled; // Names of optional passes.
    // If set, it checks a function "before" the first pass and "after" each. verify_or_abort in ir/verify.h fits.
    // The caller supplies it so that the passes can be linked without the verifier and the printer.
    void (*verify)(const Function *function, const char *when, const char *pass, Arena *scratch);
    // If set, it is called after each run of each pass. Calls for different functions may come at the same time.
    void (*observe)(void *context, const Function *function, const char *pass);
    // If set, the observer wants only the methods that this accepts.
    bool (*is_observed)(void *context, Method *method);
    void *observer_context;
    // If set, it is told of each remark about a method that is not the library's. Calls may come at the same time.
    void (*remark)(void *context, const Remark *remark);
    void *remark_context;
    PassStatistics *statistics; // If set, one for each pipeline_pass, which its runs add to.
    Bisection *bisection;       // If set, optimising stops at its limit.
} PipelineOptions;

// Each pass once, in the order of its first run. Returns null past the last.
const PassInfo *pipeline_pass(uint32_t index);

// Runs one pass by name, whatever the level, after `ssa` if it needs that form and the function is not in it.
// `inline` takes any callee that has a body. Returns false if there is no such pass, or if it is merge-functions.
bool pipeline_run_pass(const PipelineOptions *options, const char *name, Function *function, Arena *scratch);

// Likewise on each method that has a body, and with any pass.
bool pipeline_run_pass_on_program(const PipelineOptions *options, const char *name, Program *program, Arena *scratch);

// Takes a freshly imported function to SSA and folds its branches, so that reachability follows only live calls.
// It runs at every level, on one thread, while the program is still open.
void optimize_early(const PipelineOptions *options, Function *function, Arena *scratch);

// Runs the static constructors that a reached function needs, where that can be done at build time, and folds what
// follows. It comes before reachability follows the function's calls, and may load other bodies.
void optimize_reached(const PipelineOptions *options, Function *function, Arena *scratch);

// Takes one function of an open program on from optimize_early, to the form in which its callers may inline it.
// It may load types and ask for callees, and runs no static constructor.
void optimize_on_demand(const PipelineOptions *options, Function *function, CalleeSource callees, Arena *scratch);
// Takes it on from there to the form that the back end asks for.
void lower_on_demand(const PipelineOptions *options, Function *function, Arena *scratch);
// Optimises the reached methods of a closed program, callees first, with the same result on any number of threads.
// It may replace a method's body. Each is left as backend/backend.h asks, but one that nothing refers to any more
// is optimised to the end only for an observer that wants it.
void optimize_program(const PipelineOptions *options, Program *program);
