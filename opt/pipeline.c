// The table of passes, the stages that run them in order, and the loop that verifies, observes and times each run.
#include "opt/pipeline.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/parallel.h"
#include "ir/activity.h"
#include "ir/text/print.h"
#include "ir/verify.h"
#include "opt/passes.h"
#include "opt/program/equal-functions.h"
#include "opt/program/world.h"

typedef enum PassFlag {
    REQUIRED = 0,
    OPTIONAL = 1 << 0,  // It does not run at -O0, and can be disabled.
    NEEDS_SSA = 1 << 1, // `ssa` runs first if the function is not in that form.
    NEEDS_WORLD = 1 << 2,
    OPENS_UP = 1 << 3, // If it changes something, another round of its stage may find more.
} PassFlag;

// Columns: identifier, name, function, flags, summary. In the order of their first runs.
#define PASSES(X)                                                                                                      \
    X(DEAD_BLOCKS, "dead-blocks", remove_dead_blocks, REQUIRED, "removes blocks that the entry cannot reach")          \
    X(FORWARD, "forward", forward_early, OPTIONAL, "replaces temporaries that are used once by their sources")         \
    X(PARK_LOCALS, "park-locals", park_locals, REQUIRED, "keeps most long-lived locals of a huge method in the frame") \
    X(SSA, "ssa", build_ssa, REQUIRED, "assigns each local once, and places phis")                                     \
    X(FOLD, "fold", fold, NEEDS_SSA,                                                                                   \
      "propagates constants and copies, and simplifies arithmetic, addresses and branches")                            \
    X(SIMPLIFY_PHIS, "simplify-phis", simplify_phis, OPTIONAL | NEEDS_SSA,                                             \
      "removes phis that merge one value or are dead")                                                                 \
    X(DEAD_CODE, "dead-code", remove_dead_code, NEEDS_SSA,                                                             \
      "removes unused results, and objects and slots that are only written")                                           \
    X(MERGE_BLOCKS, "merge-blocks", merge_blocks, OPTIONAL | NEEDS_SSA,                                                \
      "joins straight-line blocks, and drops empty blocks and idle handlers")                                          \
    X(PREINIT, "preinit", preinitialize, OPTIONAL, "runs static constructors at build time")                           \
    X(DEVIRTUALISE, "devirtualise", devirtualise, OPTIONAL | NEEDS_SSA | NEEDS_WORLD,                                  \
      "makes virtual and delegate calls direct")                                                                       \
    X(INLINE, "inline", inline_calls, OPTIONAL | NEEDS_SSA | NEEDS_WORLD | OPENS_UP,                                   \
      "replaces calls by the bodies of their callees")                                                                 \
    X(UNROLL, "unroll", unroll_loops, OPTIONAL | NEEDS_SSA | OPENS_UP,                                                 \
      "replaces a loop of a few rounds by copies of its body")                                                         \
    X(ESCAPE, "escape", keep_objects_in_frame, OPTIONAL | NEEDS_SSA | OPENS_UP,                                        \
      "keeps objects that go nowhere else off the heap")                                                               \
    X(SCALAR_REPLACE, "scalar-replace", replace_scalars, OPTIONAL | OPENS_UP,                                          \
      "turns structs and other slots into variables")                                                                  \
    X(GVN, "gvn", number_values, OPTIONAL | NEEDS_SSA, "removes repeated expressions, loads, checks and tests")        \
    X(THREAD_JUMPS, "thread-jumps", thread_jumps, OPTIONAL | NEEDS_SSA | OPENS_UP,                                     \
      "leads an edge past a branch whose outcome it decides")                                                          \
    X(FOLD_MEMORY, "fold-memory", fold_memory, OPTIONAL | NEEDS_SSA,                                                   \
      "merges runs of sets and adds on memory into one write")                                                         \
    X(RANGES, "ranges", use_ranges, OPTIONAL | NEEDS_SSA, "removes the checks that the order of integers decides")     \
    X(IF_CONVERT, "if-convert", convert_ifs, OPTIONAL | NEEDS_SSA, "turns short branches into selects")                \
    X(SHAPE_LOOPS, "shape-loops", shape_loops, OPTIONAL | NEEDS_SSA, "gives each loop one way in and one way back")    \
    X(HOIST, "hoist", hoist_invariants, OPTIONAL | NEEDS_SSA, "moves what does not change out of loops")               \
    X(VERSION_LOOPS, "version-loops", version_loops, OPTIONAL | NEEDS_SSA,                                             \
      "tests a loop's checks once, before a copy without them")                                                        \
    X(VECTORISE, "vectorise", vectorise_loops, OPTIONAL | NEEDS_SSA, "runs several rounds of a loop at once")          \
    X(CARRY_LOADS, "carry-loads", carry_loads, OPTIONAL | NEEDS_SSA,                                                   \
      "keeps a field that a loop reads and writes in a variable too")                                                  \
    X(REDUCE_STRENGTH, "reduce-strength", reduce_strength, OPTIONAL | NEEDS_SSA,                                       \
      "turns what a loop computes from its counter into a counter")                                                    \
    X(DIVIDE, "divide", divide_by_constants, OPTIONAL | NEEDS_SSA, "turns division by a constant into multiplication") \
    X(SINK_CLEARS, "sink-clears", sink_clears, OPTIONAL, "zeroes a struct only on the path that uses it")              \
    X(SKIP_BARRIERS, "skip-barriers", skip_barriers, OPTIONAL | NEEDS_SSA,                                             \
      "marks the stores that need no write barrier")                                                                   \
    X(FORWARD_LATE, "forward-late", forward_late, OPTIONAL | NEEDS_SSA,                                                \
      "makes loads and stores into operands of x86 instructions")                                                      \
    X(SPLIT_EDGES, "split-edges", split_edges, NEEDS_SSA, "gives each critical edge a block")                          \
    X(ORDER, "order", order_blocks, REQUIRED, "lays out blocks, with loops in one piece and cold blocks last")         \
    X(MERGE_FUNCTIONS, "merge-functions", merge_functions, OPTIONAL, "leaves one body for methods of equal structure")

#define AS_PASS_ID(id, name, function, flags, summary) PASS_##id,
typedef enum PassId { PASSES(AS_PASS_ID) PASS_COUNT } PassId;

typedef struct Pass {
    PassInfo info;
    PassFunction *run;
    uint32_t flags;
} Pass;

#define AS_PASS(id, name, function, flags, summary) {{name, summary, ((flags)&OPTIONAL) != 0}, function, flags},
static const Pass passes[PASS_COUNT] = {PASSES(AS_PASS)};

// A stage skips a pass if nothing has changed since that pass last ran, so a clean-up costs nothing where it is idle.
typedef struct Stage {
    const PassId *passes;
    uint32_t count, most_rounds;
} Stage;

#define STAGE(most_rounds, ...) \
    { (const PassId[]){__VA_ARGS__}, COUNT_OF(((const PassId[]){__VA_ARGS__})), most_rounds }

// On each method as it is imported.
static const Stage early_stage = STAGE(1, PASS_DEAD_BLOCKS, PASS_FORWARD, PASS_PARK_LOCALS, PASS_SSA, PASS_FOLD,
                                       PASS_SIMPLIFY_PHIS, PASS_DEAD_CODE, PASS_MERGE_BLOCKS);

// On each method as it is reached. A `static readonly` field that has become a constant may decide branches.
static const Stage reached_stage =
    STAGE(1, PASS_PREINIT, PASS_FOLD, PASS_SIMPLIFY_PHIS, PASS_DEAD_CODE, PASS_MERGE_BLOCKS);

// Callees first. What these two leave is what callers inline.
static const Stage main_stage =
    STAGE(4, PASS_DEVIRTUALISE, PASS_INLINE, PASS_FOLD, PASS_DEAD_CODE, PASS_MERGE_BLOCKS, PASS_UNROLL, PASS_FOLD,
          PASS_ESCAPE, PASS_SCALAR_REPLACE, PASS_FOLD, PASS_SIMPLIFY_PHIS, PASS_GVN, PASS_FOLD, PASS_DEAD_CODE,
          PASS_MERGE_BLOCKS, PASS_THREAD_JUMPS);
static const Stage closing_stage = STAGE(1, PASS_FOLD, PASS_FOLD_MEMORY, PASS_DEAD_CODE, PASS_MERGE_BLOCKS);

// Once nothing more will be inlined.
static const Stage lowering_stage = STAGE(
    1, PASS_RANGES, PASS_IF_CONVERT, PASS_SHAPE_LOOPS, PASS_HOIST, PASS_VERSION_LOOPS, PASS_VECTORISE, PASS_CARRY_LOADS,
    PASS_REDUCE_STRENGTH, PASS_DIVIDE, PASS_FOLD, PASS_GVN, PASS_FOLD_MEMORY, PASS_DEAD_CODE, PASS_MERGE_BLOCKS);
static const Stage final_stage = STAGE(1, PASS_PARK_LOCALS, PASS_SINK_CLEARS, PASS_SKIP_BARRIERS, PASS_FORWARD_LATE,
                                       PASS_DEAD_CODE, PASS_SPLIT_EDGES, PASS_ORDER);
static const Stage merging_stage = STAGE(1, PASS_MERGE_FUNCTIONS);
static const Stage unoptimised_stage = STAGE(1, PASS_SPLIT_EDGES, PASS_ORDER);

// One function's way through some stages.
typedef struct Run {
    const PipelineOptions *options;
    Function *function;
    World *world;
    Method *const *twins;
    Arena *scratch;
    bool resets_scratch; // After each pass.
    uint32_t version;    // Counts changes, from 1.
    uint32_t seen_versions[PASS_COUNT];
    int64_t instruction_count; // For the statistics. Zero until they need it.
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

static void verify_or_abort(const Run *run, const char *when, const Pass *pass) {
    const char *fault = verify_function(run->function, run->scratch);
    if (!fault) return;
    Buffer text = {.arena = run->scratch};
    print_function(&text, run->function, run->scratch);
    fprintf(stderr, "%spencil: internal error: %s, %s %s: %s\n", buffer_text(&text),
            method_name(run->scratch, run->function->method), when, pass->info.name, fault);
    abort();
}

static PassContext context_for(const Run *run, PassId id) {
    return (PassContext){run->scratch, run->options->level, run->world, run->twins, run->options, passes[id].info.name};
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

static bool run_pass(Run *run, PassId id) {
    const PipelineOptions *options = run->options;
    const Pass *pass = &passes[id];
    PassContext context = context_for(run, id);
    Activity outer = begin_activity(run->function->method, pass->info.name);
    bool has_changed = options->statistics ? run_measured(run, id, &context) : pass->run(run->function, &context);
    if (has_changed) count_step(options, pass, run->function->method);
    if (options->verify) verify_or_abort(run, "after", pass);
    if (options->observe) options->observe(options->observer_context, run->function, pass->info.name);
    current_activity = outer;
    if (run->resets_scratch) arena_reset(run->scratch);
    // A pass that opens things up may find more in its own output.
    run->seen_versions[id] = run->version + (has_changed && !(pass->flags & OPENS_UP));
    run->version += has_changed;
    return has_changed;
}

static bool prepare_and_run_pass(Run *run, PassId id) {
    if ((passes[id].flags & NEEDS_SSA) && !run->function->is_ssa) run_pass(run, PASS_SSA);
    return run_pass(run, id);
}

static void run_stage(Run *run, const Stage *stage) {
    bool may_find_more = true;
    for (uint32_t round = 0; round < stage->most_rounds && may_find_more; round++) {
        may_find_more = false;
        for (uint32_t i = 0; i < stage->count; i++) {
            PassId id = stage->passes[i];
            if (run->seen_versions[id] == run->version || !is_enabled(run->options, &passes[id])) continue;
            may_find_more |= prepare_and_run_pass(run, id) && (passes[id].flags & OPENS_UP);
        }
    }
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
    if (passes[id].flags & NEEDS_WORLD) run.world = world_new_unranked(run.function->program);
    prepare_and_run_pass(&run, id);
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
        run.twins = find_twins(program, &usage, options->thread_count, &arena);
        merge_virtual_targets(program, &usage, run.twins);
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
    if (options->verify) verify_or_abort(&run, "before", &passes[early_stage.passes[0]]);
    run_stage(&run, &early_stage);
}

void optimize_reached(const PipelineOptions *options, Function *function, Arena *scratch) {
    Run run = {.options = options, .function = function, .scratch = scratch, .version = 1};
    for (uint32_t i = 0; i < early_stage.count; i++) run.seen_versions[early_stage.passes[i]] = run.version;
    run_stage(&run, &reached_stage);
}

typedef struct Job {
    const PipelineOptions *options;
    Program *program;
    World *world;
    Usage usage;
    Method *const *twins;
} Job;

static Run start_run(const Job *job, Function *function, Arena *scratch) {
    return (Run){job->options, function, job->world, job->twins, scratch, .resets_scratch = true, .version = 1};
}

static void optimize_method(void *context, uint32_t rank, Arena *scratch) {
    const Job *job = context;
    Run run = start_run(job, function_clone(world_methods(job->world)->items[rank]->body), scratch);
    run_stage(&run, &main_stage);
    run_stage(&run, &closing_stage);
    world_finish(job->world, run.function, scratch);
}

static void lower_method(void *context, uint32_t index, Arena *scratch) {
    const Job *job = context;
    const PipelineOptions *options = job->options;
    Method *method = job->program->reached.items[index];
    if (!method->body) return;
    Run run = start_run(job, method->body, scratch);
    if (options->level == OPTIMIZE_NONE || !(job->usage.is_used[method->id] || options->observe)) {
        run_stage(&run, &unoptimised_stage);
        return;
    }
    // The stages before left nothing for these.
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
    job->twins = find_twins(job->program, &job->usage, thread_count, arena);
    merge_virtual_targets(job->program, &job->usage, job->twins);
    if (options->statistics) options->statistics[PASS_MERGE_FUNCTIONS].nanoseconds += now_in_nanoseconds() - start;
    parallel_for(thread_count, job->usage.methods.count, merge_method, job);
}

static void explain_main_stage(const Job *job) {
    Arena scratch = {0};
    PassContext context = {.scratch = &scratch, .options = job->options, .pass = passes[PASS_PREINIT].info.name};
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
    job->world = world_new(job->program, thread_count);
    const MethodList *methods = world_methods(job->world);
    parallel_for(thread_count, methods->count, optimize_method, job);
    VECTOR(Function *) early_bodies = {0};
    FOR_EACH (method, methods) {
        PUSH(arena, &early_bodies, method->body);
        method->body = world_optimised_body(job->world, method);
    }
    job->usage = find_usage(job->program, arena);
    if (job->options->remark) explain_main_stage(job);
    FOR_EACH (body, &early_bodies) function_free(body);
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
