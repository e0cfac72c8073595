#include "driver/compilation.h"

#include <stdio.h>

#include "driver/input/cache.h"
#include "driver/input/keep-files.h"
#include "driver/reports/lack-of-memory.h"
#include "driver/support/files.h"
#include "driver/support/progress.h"
#include "frontend/debug/inspect.h"
#include "ir/verify.h"

static bool is_in_runtime(void *context, const char *symbol) {
    const Compilation *compilation = context;
    return runtime_defines(compilation->runtime, symbol) ||
           (compilation->linked_code && linked_code_defines(compilation->linked_code, symbol));
}

static const char *lack_in_runtime(void *context, const char *symbol) {
    return runtime_lack(((const Compilation *)context)->runtime, symbol);
}

static bool is_library_linked(void *context, const char *library) {
    return linked_code_stands_for(((const Compilation *)context)->linked_code, library);
}

static bool is_library_built_in(void *context, const char *library) {
    return linked_code_has_built_in(((const Compilation *)context)->linked_code, library);
}

static bool is_export_wanted(void *context, const char *name) {
    return linked_code_wants(((const Compilation *)context)->linked_code, name);
}

static Cursor read_linked_file(void *context, const char *path) {
    Compilation *compilation = context;
    Buffer contents = {.arena = &compilation->arena};
    if (check_regular_file(path, INT32_MAX, compilation->diagnostics))
        read_whole_file(path, &contents, compilation->diagnostics);
    PUSH(&compilation->arena, &compilation->linked_files, path);
    return (Cursor){.bytes = (const uint8_t *)buffer_text(&contents), .size = contents.size};
}

static void open_linked_code(Compilation *compilation) {
    const Options *options = compilation->options;
    LinkOptions link_options = {.paths = options->linked_files,
                                .bound_libraries = options->bound_libraries,
                                .reader = {read_linked_file, compilation},
                                .target = target_facts(options->platform, options->cpu_level),
                                .output_kind = options->output_kind,
                                .is_static = options->is_static};
    compilation->linked_code = linked_code_load(&compilation->arena, link_options, compilation->diagnostics);
    compilation->frontend_options.runtime_lack = lack_in_runtime;
    compilation->frontend_options.is_library_linked = is_library_linked;
    compilation->frontend_options.is_library_built_in = is_library_built_in;
    compilation->frontend_options.is_export_wanted = is_export_wanted;
}

static Buffer recall(void *context, uint64_t key, Arena *arena) {
    (void)context;
    return read_cached(key, arena);
}

static void remember(void *context, uint64_t key, const Buffer *bytes) {
    (void)context;
    write_cached(key, bytes);
}

static KeptNameList read_embedded_descriptor(void *context, const char *name, const Buffer *bytes) {
    const Compilation *compilation = context;
    KeptNameList kept = {0};
    read_descriptor(name, bytes, &compilation->options->switches, &kept, compilation->diagnostics);
    return kept;
}

static void simplify_imported(void *context, Function *function, Arena *scratch) {
    const PipelineOptions *pipeline = &((Compilation *)context)->pipeline;
    if (pipeline->observe) pipeline->observe(pipeline->observer_context, function, AFTER_IMPORT);
    optimize_early(pipeline, function, scratch);
}

static void preinitialize_reached(void *context, Function *function, Arena *scratch) {
    optimize_reached(&((Compilation *)context)->pipeline, function, scratch);
}

static void set_up_pipeline(Compilation *compilation) {
    const Options *options = compilation->options;
    PipelineOptions *pipeline = &compilation->pipeline;
    pipeline->level = options->level;
    pipeline->thread_count = options->thread_count;
    pipeline->verify = options->verify ? verify_or_abort : NULL;
    pipeline->disabled = options->disabled;
    if (options->verifies_text && !pipeline->observe) {
        pipeline->observe = check_text;
        pipeline->observer_context = &compilation->text_check;
    }
    if (options->shows_remarks || compilation->collects_remarks) {
        pipeline->remark = collect_remark;
        pipeline->remark_context = &compilation->remarks;
    }
    if (options->has_step_limit) {
        pipeline->bisection = NEW(&compilation->arena, Bisection);
        pipeline->bisection->step_limit = options->step_limit;
    }
    if (!options->shows_statistics) return;
    uint32_t pass_count = 0;
    while (pipeline_pass(pass_count)) pass_count++;
    pipeline->statistics = NEW_ARRAY(&compilation->arena, PassStatistics, pass_count);
}

static void open_program(Compilation *compilation) {
    const Options *options = compilation->options;
    compilation->program.output_kind = options->output_kind;
    if (options->writes_debug_info)
        compilation->program.debug_level = options->level == OPTIMIZE_NONE ? DEBUG_VARIABLES : DEBUG_LINES;
    compilation->program.platform = options->platform;
    compilation->program.cpu_level = options->cpu_level;
    compilation->program.has_linked_code = compilation->linked_code != NULL;
    compilation->program.is_static = options->is_static;
    compilation->runtime =
        runtime_load(&compilation->arena, options->platform, compilation->frontend_options.findings.is_open);
    if (compilation->linked_code) linked_code_meet(compilation->linked_code, compilation->runtime);
    compilation->frontend =
        frontend_open(&compilation->program, &compilation->frontend_options, compilation->diagnostics);
    if (compilation->frontend && (compilation->names_variables || compilation->pipeline.remark))
        frontend_name_variables(compilation->frontend);
}

static void open_input(Compilation *compilation) {
    const Options *options = compilation->options;
    set_up_pipeline(compilation);
    compilation->frontend_options = (FrontendOptions){
        .input = options->assembly,
        .references = options->references,
        .framework = options->framework,
        .upper_frameworks = options->upper_frameworks,
        .is_strict = options->is_strict,
        .stays_closed = options->is_closed,
        .has_app_folder = options->has_app_folder,
        .carried = options->carried,
        .late_recipes = options->profile ? options->profile->late_recipes : (StringList){0},
        .kept = options->kept,
        .switches = options->switches,
        .findings.is_open = options->is_open,
        .late_share = options->late_share,
        .thread_count = options->has_step_limit ? 1 : options->thread_count,
        .context = compilation,
        .read_descriptor = read_embedded_descriptor,
        .recall = recall,
        .remember = remember,
        .runtime_defines = is_in_runtime,
        .simplify = simplify_imported,
        .preinitialize = preinitialize_reached,
    };
    if (options->linked_files.count || options->is_static) open_linked_code(compilation);
    if (!compilation->diagnostics->error) open_program(compilation);
}

// Methods are folded while the program is still being found. In the rare program that then turns out to write a
// constant, or to break another rule that they were folded by, all of them are suspect, so the search starts again.
// So it does, at once, in a program that needs the late compiler.
static void reach(Compilation *compilation) {
    Diagnostics *diagnostics = compilation->diagnostics;
    uint32_t warning_count = diagnostics->warnings.count;
    while (compilation->frontend && frontend_reach(compilation->frontend)) {
        if (!frontend_add_findings(compilation->frontend, &compilation->frontend_options.findings, &compilation->arena))
            return;
        if (compilation->options->explains_opening && compilation->frontend_options.findings.is_open) return;
        if (compilation->restart_observer) compilation->restart_observer(compilation->pipeline.observer_context);
        frontend_close(compilation->frontend);
        program_free(&compilation->program);
        compilation->program = (Program){0};
        open_program(compilation);
        diagnostics->warnings.count = warning_count;
    }
}

static void use_profile(Compilation *compilation) {
    const Options *options = compilation->options;
    Diagnostics *diagnostics = compilation->diagnostics;
    if (options->instruments) {
        instrument_program(&compilation->program, arena_format(&compilation->arena, "%s.profile", options->name));
    } else if (options->profile && options->level != OPTIMIZE_NONE &&
               !apply_profile(&compilation->program, options->profile, options->level == OPTIMIZE_SPEED)) {
        PUSH(diagnostics->arena, &diagnostics->warnings,
             arena_format(diagnostics->arena,
                          "%s: the profile has none of this program's own methods, so it is not used",
                          options->profile_files.items[0]));
    }
}

static void optimize(Compilation *compilation) {
    use_profile(compilation);
    optimize_program(&compilation->pipeline, &compilation->program);
    place_remarks(&compilation->remarks);
}

static void measure(void *context, const Layout *layout) {
    Compilation *compilation = context;
    measure_layout(&compilation->arena, compilation->sizes, &compilation->program, layout);
}

static void generate(Compilation *compilation) {
    const Options *options = compilation->options;
    BackendOptions backend_options = {
        .thread_count = options->thread_count,
        .strip = options->strip,
        .late_level = options->level,
        .prefers_size = options->level == OPTIMIZE_SIZE,
        .records_positions = compilation->machine_observer != NULL,
        .observer = compilation->machine_observer,
        .observe_layout = compilation->sizes ? measure : NULL,
        .layout_context = compilation,
    };
    if (compilation->linked_code)
        linked_code_join(compilation->linked_code, compilation->runtime, &compilation->program);
    if (compilation->diagnostics->error) return;
    if (compilation->pipeline.is_observed && !options->shows_statistics) { // Those have the sizes of the file.
        show_code(&compilation->program, compilation->runtime, &backend_options, compilation->pipeline.is_observed);
        return;
    }
    compilation->executable.arena = &compilation->arena;
    const char *failure =
        write_executable(&compilation->program, compilation->runtime, &backend_options, &compilation->executable);
    if (failure) report_error(compilation->diagnostics, "%s: %s", options->input, failure);
}

bool compile_through(Compilation *compilation, Phase last) {
    static const struct {
        void (*run)(Compilation *);
        const char *name, *activity; // For --stats, and for the line that shows progress.
    } phases[PHASE_COUNT] = {
        [PHASE_OPEN] = {open_input, "open assemblies", "opening assemblies"},
        [PHASE_REACH] = {reach, "import and reach", "finding what the program reaches"},
        [PHASE_OPTIMIZE] = {optimize, "optimise", "optimising"},
        [PHASE_GENERATE] = {generate, "generate and link", "generating code"},
    };
    for (; compilation->next_phase <= last && !compilation->diagnostics->error; compilation->next_phase++) {
        double start = now_in_seconds();
        Progress progress;
        progress_start(&progress, phases[compilation->next_phase].activity, compilation->options->start_time);
        watch_memory(compilation->options->input, phases[compilation->next_phase].activity, &compilation->program);
        phases[compilation->next_phase].run(compilation);
        watch_memory(NULL, NULL, NULL);
        progress_stop(&progress);
        PUSH(&compilation->arena, &compilation->phase_times,
             (PhaseTime){phases[compilation->next_phase].name, now_in_seconds() - start});
    }
    return !compilation->diagnostics->error;
}

StringList files_read(Compilation *compilation) {
    StringList files = frontend_files(compilation->frontend);
    FOR_EACH (path, &compilation->options->sources) PUSH(&compilation->arena, &files, path);
    FOR_EACH (path, &compilation->options->native_libraries) PUSH(&compilation->arena, &files, path);
    FOR_EACH (path, &compilation->linked_files) PUSH(&compilation->arena, &files, path);
    return files;
}

void check_output(Compilation *compilation, const char *path) {
    StringList inputs = files_read(compilation);
    FOR_EACH (input, &inputs)
        if (path && is_same_file(path, input, &compilation->arena))
            report_error(compilation->diagnostics, "%s: it is one of the inputs, so pencil will not write over it",
                         path);
}

static void print_last_step(const Bisection *bisection, Arena *arena) {
    if (!bisection->step_count) {
        fputs("pencil: --bisect: no step ran\n", stderr);
        return;
    }
    fprintf(stderr, "pencil: --bisect: %s step %lu, %s on %s\n",
            bisection->step_count == bisection->step_limit ? "stopped after" : "all ran; the last was",
            bisection->step_count, bisection->last_pass, method_name(arena, bisection->last_method));
}

static void print_reports(Compilation *compilation) {
    if (compilation->options->shows_remarks) print_remarks(&compilation->remarks.list, &compilation->arena);
    if (compilation->pipeline.bisection) print_last_step(compilation->pipeline.bisection, &compilation->arena);
    if (compilation->options->shows_statistics)
        print_statistics(&(Statistics){compilation->phase_times, compilation->pipeline.statistics,
                                       frontend_files(compilation->frontend).count, &compilation->program,
                                       &compilation->executable, compilation->frontend_options.findings.opening});
    frontend_report_pdbs(compilation->frontend, compilation->diagnostics);
}

void compilation_finish(Compilation *compilation) {
    if (compilation->frontend && !compilation->diagnostics->error && !compilation->is_quiet) print_reports(compilation);
    arena_free(&compilation->remarks.arena);
    arena_free(&compilation->text_check.arena);
    if (compilation->frontend) frontend_close(compilation->frontend);
    program_free(&compilation->program);
    arena_free(&compilation->arena);
}
