// Takes functions through the stages of opt/schedule.c, and verifies, observes and times each run of a pass.
#include "opt/pipeline.h"

#include <string.h>
#include <time.h>

#include "base/parallel.h"
#include "ir/activity.h"
#include "opt/preinit/preinit.h"
#include "opt/program/equal-functions.h"
#include "opt/program/program-passes.h"
#include "opt/program/world.h"
#include "opt/scalar/scalar-passes.h"
#include "opt/schedule.h"

// One function's way through some stages.
typedef struct Run {
    const PipelineOptions *options;
    Function *function;
    World *world;
    Method *const *representatives;
    Arena *scratch;
    bool resets_scratch; // After each pass.
    uint32_t version;    // Counts changes, from 1.
    uint32_t seen_versions[PASS_COUNT];
    int64_t instruction_count;   // For the statistics. Zero until they need it.
    const char *unverified_pass; // The last that ran, if the function has not been verified since.
} Run;

const PassInfo *pipeline_pass(uint32_t index) { return index < PASS_COUNT ? &passes[index].info : NULL; }

static bool is_enabled(const PipelineOptions *options, const Pass *pass) {
    if (!pass->info.is_optional) return true;
    FOR_EACH (name, &options->disabled)
        if (strcmp(name, pass->info.name) == 0) return false;
    const Bisection *bisection = options->bisection;
    return options->level != OPTIMIZE_NONE && (!bisection || bisection->step_count < bisection->step_limit);
}

static void count_step(const PipelineOptions *options, const Pass *pass, const Method *method) {
    Bisection *bisection = options->bisection;
    if (bisection && pass->info.is_optional)
        *bisection = (Bisection){bisection->step_limit, bisection->step_count + 1, method, pass->info.name};
}

static uint64_t now_in_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static PassContext context_for(const Run *run, PassId id) {
    bool is_unused = run->function && (run->function->method->flags & METHOD_IS_UNUSED);
    return (PassContext){
        .scratch = run->scratch,
        .level = is_unused && run->options->level == OPTIMIZE_SPEED ? OPTIMIZE_SIZE : run->options->level,
        .world = run->world,
        .representatives = run->representatives,
        .pass = passes[id].info.name,
        .remark = run->options->remark,
        .remark_context = run->options->remark_context,
    };
}

static int64_t count_instructions(const Function *function) {
    int64_t count = 0;
    FOR_EACH (block, &function->blocks)
        FOR_EACH_INSTRUCTION (instruction, block) count += instruction->op != OP_NOP;
    return count;
}

static bool run_measured(Run *run, PassId id, const PassContext *context) {
    PassStatistics *statistics = &run->options->statistics[id];
    if (!run->instruction_count) run->instruction_count = count_instructions(run->function);
    uint64_t start = now_in_nanoseconds();
    bool has_changed = passes[id].run(run->function, context);
    statistics->nanoseconds += now_in_nanoseconds() - start;
    statistics->run_count++;
    if (!has_changed) return false;
    int64_t count = count_instructions(run->function);
    statistics->change_count++;
    statistics->removed_count += run->instruction_count - count;
    run->instruction_count = count;
    return true;
}

// Most runs of a pass change nothing. Should one say so wrongly, the next check finds what it has broken.
static void verify(Run *run) {
    if (run->options->verify && run->unverified_pass)
        run->options->verify(run->function, "after", run->unverified_pass, run->scratch);
    run->unverified_pass = NULL;
}

static bool run_pass(Run *run, PassId id) {
    const PipelineOptions *options = run->options;
    const Pass *pass = &passes[id];
    PassContext context = context_for(run, id);
    Activity outer = begin_activity(run->function->method, pass->info.name);
    bool has_changed = options->statistics ? run_measured(run, id, &context) : pass->run(run->function, &context);
    if (has_changed) count_step(options, pass, run->function->method);
    run->unverified_pass = pass->info.name;
    if (has_changed) verify(run);
    if (options->observe) options->observe(options->observer_context, run->function, pass->info.name);
    current_activity = outer;
    if (run->resets_scratch) arena_reset(run->scratch);
    // A pass that opens things up may find more in its own output.
    run->seen_versions[id] = run->version + (has_changed && !pass->opens_up);
    run->version += has_changed;
    return has_changed;
}

static bool prepare_and_run_pass(Run *run, PassId id) {
    if ((passes[id].needs & SSA_FORM) && !run->function->is_ssa) run_pass(run, PASS_SSA);
    return run_pass(run, id);
}

static void run_stage(Run *run, const Stage *stage) {
    bool may_find_more = true;
    for (uint32_t round = 0; round < stage->most_rounds && may_find_more; round++) {
        may_find_more = false;
        for (uint32_t i = 0; i < stage->count; i++) {
            PassId id = stage->passes[i];
            if (run->seen_versions[id] == run->version || !is_enabled(run->options, &passes[id])) continue;
            may_find_more |= prepare_and_run_pass(run, id) && passes[id].opens_up;
        }
    }
    verify(run);
}

// Remarks are about what is left in the end, so a pass makes them once it has run for the last time.
static void explain(const Run *run, PassId id, PassExplainer *explainer) {
    const PipelineOptions *options = run->options;
    if (!options->remark || (run->function->method->flags & METHOD_IS_FRAMEWORK)) return;
    if (!is_enabled(options, &passes[id]) || !run->function->is_ssa) return;
    PassContext context = context_for(run, id);
    explainer(run->function, &context);
    arena_reset(run->scratch);
}

static PassId pass_named(const char *name) {
    PassId id = 0;
    while (id < PASS_COUNT && strcmp(passes[id].info.name, name) != 0) id++;
    return id;
}

static void run_alone(Run run, PassId id) {
    if (id != PASS_DEAD_BLOCKS) remove_dead_blocks(run.function, &(PassContext){.scratch = run.scratch});
    if (passes[id].needs & CLOSED_PROGRAM) run.world = world_new_unranked(run.function->program);
    prepare_and_run_pass(&run, id);
    verify(&run);
    if (run.world) world_free(run.world);
}

bool pipeline_run_pass(const PipelineOptions *options, const char *name, Function *function, Arena *scratch) {
    PassId id = pass_named(name);
    if (id == PASS_COUNT || id == PASS_MERGE_FUNCTIONS) return false;
    run_alone((Run){.options = options, .function = function, .scratch = scratch, .version = 1}, id);
    return true;
}

bool pipeline_run_pass_on_program(const PipelineOptions *options, const char *name, Program *program, Arena *scratch) {
    PassId id = pass_named(name);
    if (id == PASS_COUNT) return false;
    Arena arena = {0};
    Run run = {.options = options, .scratch = scratch, .resets_scratch = true, .version = 1};
    if (id == PASS_MERGE_FUNCTIONS) {
        Usage usage = find_usage(program, &arena);
        run.representatives = find_representatives(program, &usage, options->thread_count, &arena);
        merge_virtual_targets(program, &usage, run.representatives);
    }
    FOR_EACH (method, &program->methods) {
        run.function = method->body;
        if (run.function) run_alone(run, id);
    }
    arena_free(&arena);
    return true;
}

void optimize_early(const PipelineOptions *options, Function *function, Arena *scratch) {
    Run run = {.options = options, .function = function, .scratch = scratch, .version = 1};
    if (options->verify) options->verify(function, "before", passes[early_stage.passes[0]].info.name, scratch);
    run_stage(&run, &early_stage);
}

void optimize_reached(const PipelineOptions *options, Function *function, Arena *scratch) {
    Run run = {.options = options, .function = function, .scratch = scratch, .version = 1};
    for (uint32_t i = 0; i < early_stage.count; i++) run.seen_versions[early_stage.passes[i]] = run.version;
    run_stage(&run, &reached_stage);
}

void optimize_on_demand(const PipelineOptions *options, Function *function, CalleeSource callees, Arena *scratch) {
    if (options->level == OPTIMIZE_NONE) return;
    World *world = world_on_demand(scratch, function->program, callees);
    Run run = {.options = options, .function = function, .world = world, .scratch = scratch, .version = 1};
    run_stage(&run, &main_stage);
    run_stage(&run, &closing_stage);
}

void lower_on_demand(const PipelineOptions *options, Function *function, Arena *scratch) {
    Run run = {.options = options, .function = function, .scratch = scratch, .version = 1};
    if (options->level == OPTIMIZE_NONE) {
        run_stage(&run, &unoptimised_stage);
        return;
    }
    run_stage(&run, &lowering_stage);
    run_stage(&run, &final_stage);
}

// What the threads that optimise a closed program share.
typedef struct Job {
    const PipelineOptions *options;
    Program *program;
    World *world;
    Usage usage;
    Method *const *representatives;
} Job;

static Run start_run(const Job *job, Function *function, Arena *scratch) {
    return (Run){job->options,           function,    job->world, job->representatives, scratch,
                 .resets_scratch = true, .version = 1};
}

static void optimize_ranked_method(void *context, uint32_t rank, Arena *scratch) {
    const Job *job = context;
    Run run = start_run(job, function_clone(world_methods(job->world)->items[rank]->body), scratch);
    // The early stage left nothing for these passes.
    run.seen_versions[PASS_DEAD_CODE] = run.seen_versions[PASS_SIMPLIFY_PHIS] = run.version;
    run_stage(&run, &main_stage);
    run_stage(&run, &closing_stage);
    world_finish(job->world, run.function, scratch);
}

static bool is_observed(const PipelineOptions *options, Method *method) {
    return options->observe && (!options->is_observed || options->is_observed(options->observer_context, method));
}

static void lower_method(void *context, uint32_t index, Arena *scratch) {
    const Job *job = context;
    const PipelineOptions *options = job->options;
    Method *method = job->program->reached.items[index];
    if (!method->body) return;
    Run run = start_run(job, method->body, scratch);
    if (options->level == OPTIMIZE_NONE) {
        run_stage(&run, &unoptimised_stage);
        return;
    }
    if (!job->usage.is_used[method->id] && !is_observed(options, method)) {
        function_free(method->body);
        method->body = NULL;
        return;
    }
    // The main stage and the closing stage left nothing for these passes.
    run.seen_versions[PASS_GVN] = run.seen_versions[PASS_FOLD] = run.seen_versions[PASS_DEAD_CODE] = run.version;
    run.seen_versions[PASS_FOLD_MEMORY] = run.version;
    run_stage(&run, &lowering_stage);
    if (job->usage.is_used[method->id]) explain(&run, PASS_RANGES, explain_bounds_checks);
    run_stage(&run, &final_stage);
}

static void merge_method(void *context, uint32_t index, Arena *scratch) {
    const Job *job = context;
    Run run = start_run(job, job->usage.methods.items[index]->body, scratch);
    run_stage(&run, &merging_stage);
}

static void merge_program(Job *job, uint32_t thread_count, Arena *arena) {
    const PipelineOptions *options = job->options;
    if (!is_enabled(options, &passes[PASS_MERGE_FUNCTIONS])) return;
    uint64_t start = now_in_nanoseconds();
    job->representatives = find_representatives(job->program, &job->usage, thread_count, arena);
    merge_virtual_targets(job->program, &job->usage, job->representatives);
    if (options->statistics) options->statistics[PASS_MERGE_FUNCTIONS].nanoseconds += now_in_nanoseconds() - start;
    parallel_for(thread_count, job->usage.methods.count, merge_method, job);
}

static void explain_main_stage(const Job *job) {
    Arena scratch = {0};
    PassContext context = context_for(&(Run){.options = job->options, .scratch = &scratch}, PASS_PREINIT);
    explain_static_constructors(job->program, &context);
    FOR_EACH (method, &job->usage.methods) {
        Run run = start_run(job, method->body, &scratch);
        explain(&run, PASS_DEVIRTUALISE, explain_virtual_calls);
        explain(&run, PASS_INLINE, explain_calls);
        explain(&run, PASS_ESCAPE, explain_allocations);
    }
    arena_free(&scratch);
}

static void optimize_methods(Job *job, uint32_t thread_count, Arena *arena) {
    job->world = world_new(job->program, thread_count, job->options->level == OPTIMIZE_SPEED);
    const MethodList *methods = world_methods(job->world);
    parallel_for(thread_count, methods->count, optimize_ranked_method, job);
    world_adopt_bodies(job->world);
    job->usage = find_usage(job->program, arena);
    if (job->options->remark) explain_main_stage(job);
    world_free(job->world);
    job->world = NULL;
}

void optimize_program(const PipelineOptions *options, Program *program) {
    Arena arena = {0};
    Job job = {.options = options, .program = program};
    uint32_t thread_count = options->bisection ? 1 : options->thread_count;
    if (options->level != OPTIMIZE_NONE) optimize_methods(&job, thread_count, &arena);
    parallel_for(thread_count, program->reached.count, lower_method, &job);
    merge_program(&job, thread_count, &arena);
    arena_free(&arena);
}
