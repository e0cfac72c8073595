#include "driver/views/inspection.h"

#include <stdlib.h>
#include <string.h>

#include "backend/link/shake.h"
#include "frontend/debug/inspect.h"

static void restart_recorder(void *context) {
    Recorder *recorder = context;
    recorder_free(recorder);
    *recorder = (Recorder){.options = recorder->options, .lock = PTHREAD_MUTEX_INITIALIZER};
}

static bool open_inspection(Inspection *inspection, const Options *options, Diagnostics *diagnostics) {
    *inspection = (Inspection){
        .compilation = {.options = options,
                        .diagnostics = diagnostics,
                        .pipeline = {.observe = record_pass,
                                     .is_observed = is_recorded,
                                     .observer_context = &inspection->recorder},
                        .machine_observer = &inspection->observer,
                        .restart_observer = restart_recorder,
                        .names_variables = true,
                        .collects_remarks = options->format == VIEW_HTML},
        .recorder = {.options = options, .lock = PTHREAD_MUTEX_INITIALIZER},
        .observer = machine_recorder(&inspection->recorder),
    };
    return compile_through(&inspection->compilation, PHASE_OPEN);
}

static void close_inspection(Inspection *inspection) {
    if (!inspection->compilation.options) return;
    recorder_free(&inspection->recorder);
    compilation_finish(&inspection->compilation);
}

static void show_if_wanted(Inspection *inspection, Method *method) {
    History *history = history_of(&inspection->recorder, method);
    if (history) PUSH(&inspection->compilation.arena, &inspection->shown, history);
}

static void find_reached(Inspection *as_built) {
    if (!frontend_has_main(as_built->compilation.frontend) || !compile_through(&as_built->compilation, PHASE_REACH))
        return;
    FOR_EACH (method, &as_built->compilation.program.reached)
        if (method->body) show_if_wanted(as_built, method);
}

static bool has_exact_match(const Inspection *inspection) {
    FOR_EACH (history, &inspection->shown)
        if (history->match == MATCH_EXACT) return true;
    return false;
}

static void drop_loose_matches(Inspection *inspection) {
    uint32_t count = 0;
    FOR_EACH (history, &inspection->shown)
        if (history->match == MATCH_EXACT) inspection->shown.items[count++] = history;
    inspection->shown.count = count;
}

// A static constructor that ran at build time is no part of the program, and is shown only by name.
static void find_unreached(Inspection *unreached, Inspection *as_built, const MethodList *own) {
    Arena *arena = &unreached->compilation.arena;
    FOR_EACH (method, own)
        if (unreached->compilation.options->pattern || !as_built->shown.count || strcmp(method->name, ".cctor") != 0)
            show_if_wanted(unreached, method);
    if (has_exact_match(as_built) || has_exact_match(unreached)) {
        drop_loose_matches(as_built);
        drop_loose_matches(unreached);
    }
    Map reached_rows = {0};
    FOR_EACH (history, &as_built->shown) map_put(arena, &reached_rows, method_input_row(history->method), history);
    uint32_t count = 0;
    FOR_EACH (history, &unreached->shown)
        if (!map_get(&reached_rows, method_input_row(history->method))) unreached->shown.items[count++] = history;
    unreached->shown.count = count;
}

static void reach_unreached(Inspection *unreached) {
    Compilation *compilation = &unreached->compilation;
    MethodList roots = {0};
    FOR_EACH (history, &unreached->shown) {
        PUSH(&compilation->arena, &roots, history->method);
        if (frontend_has_main(compilation->frontend))
            history->note = "The program does not reach it. It is compiled as if it did.";
    }
    frontend_add_roots(compilation->frontend, &roots);
    compile_through(compilation, PHASE_REACH);
}

// The back end would drop the methods that nothing calls any more.
static void keep_shown_methods(Inspection *inspection) {
    Compilation *compilation = &inspection->compilation;
    Program *program = &compilation->program;
    Kept kept = shake_program(&compilation->arena, program, compilation->runtime);
    Map is_kept = {0};
    FOR_EACH (method, &kept.methods) map_put(&compilation->arena, &is_kept, method->id, method);
    FOR_EACH (history, &inspection->shown) {
        if (map_get(&is_kept, history->method->id)) continue;
        PUSH(&program->arena, &program->kept, history->method);
        if (!history->note && frontend_has_main(compilation->frontend))
            history->note = "The executable has no copy of it: each call was inlined, removed or merged.";
    }
}

static void hand_out_remarks(Inspection *inspection) {
    PlacedRemarkList *all = &inspection->compilation.remarks.list;
    uint32_t count = 0;
    FOR_EACH (remark, all) {
        bool is_shown = false;
        FOR_EACH (history, &inspection->shown) {
            // Its own code may live on only in a caller.
            bool is_moved = history->note && history->method == remark.method;
            if (history->method != remark.remark.method && !is_moved) continue;
            PUSH(&history->arena, &history->remarks, remark);
            is_shown = true;
        }
        if (is_shown) all->items[count++] = remark;
    }
    all->count = count;
}

static void finish_histories(Inspection *inspection) {
    Compilation *compilation = &inspection->compilation;
    const Options *options = compilation->options;
    bool is_early = options->after && (!strcmp(options->after, AFTER_CIL) || !strcmp(options->after, AFTER_IMPORT));
    bool needs_code = shows_stage(options, AFTER_REGALLOC) || shows_stage(options, AFTER_ASM);
    if (!inspection->shown.count) return;
    if (options->format == VIEW_HTML) record_callers(&inspection->recorder, &compilation->program);
    if ((!is_early || needs_code || options->shows_remarks) && compile_through(compilation, PHASE_OPTIMIZE))
        keep_shown_methods(inspection);
    if (needs_code) compile_through(compilation, PHASE_GENERATE);
    if (compilation->diagnostics->error) return;
    hand_out_remarks(inspection);
    if (shows_stage(options, AFTER_CIL))
        FOR_EACH (history, &inspection->shown) record_cil(history);
}

// The input's methods come first, in its order.
static int compare_histories(const void *left, const void *right) {
    const History *a = *(History *const *)left;
    const History *b = *(History *const *)right;
    uint32_t rows[] = {method_input_row(a->method) - 1, method_input_row(b->method) - 1};
    if (rows[0] != rows[1]) return rows[0] < rows[1] ? -1 : 1;
    if (!a->method->role != !b->method->role) return a->method->role ? 1 : -1; // A filter follows its method.
    int order = strcmp(a->name, b->name);
    return order ? order : (int)a->method->id - (int)b->method->id;
}

// What is wrong with methods that the program does not reach matters only if there is nothing else to show.
static void merge_diagnostics(Diagnostics *diagnostics, const Inspection *as_built, Inspection *unreached) {
    const Diagnostics *others = unreached->compilation.diagnostics;
    if (others->error) unreached->shown.count = 0;
    if (others->error && !as_built->shown.count) report_error(diagnostics, "%s", others->error);
    if (others->error && as_built->shown.count)
        PUSH(diagnostics->arena, &diagnostics->warnings,
             arena_format(diagnostics->arena, "the methods that are not reached are left out: %s", others->error));
    if (!frontend_has_main(as_built->compilation.frontend))
        FOR_EACH (warning, &others->warnings) PUSH(diagnostics->arena, &diagnostics->warnings, warning);
}

static void list_histories(InspectedBuild *build) {
    HistoryList *all = &build->histories;
    FOR_EACH (history, &build->as_built.shown) PUSH(&build->as_built.compilation.arena, all, history);
    FOR_EACH (history, &build->unreached.shown) PUSH(&build->as_built.compilation.arena, all, history);
    if (all->count) qsort(all->items, all->count, sizeof *all->items, compare_histories);
}

void inspect_build(InspectedBuild *build, const Options *options, Diagnostics *diagnostics) {
    *build = (InspectedBuild){.unreached_options = *options, .unreached_diagnostics = {.arena = diagnostics->arena}};
    Inspection *as_built = &build->as_built;
    Inspection *unreached = &build->unreached;
    if (open_inspection(as_built, options, diagnostics)) find_reached(as_built);
    build->unreached_options.is_open = as_built->compilation.program.is_open;
    if (as_built->shown.count) build->unreached_options.shows_statistics = false;
    if (diagnostics->error) return;
    if (!open_inspection(unreached, &build->unreached_options, &build->unreached_diagnostics)) {
        report_error(diagnostics, "%s", build->unreached_diagnostics.error);
        return;
    }
    build->input_methods = frontend_input_methods(unreached->compilation.frontend, options->pattern);
    find_unreached(unreached, as_built, &build->input_methods);
    if (unreached->shown.count) reach_unreached(unreached);
    finish_histories(as_built);
    finish_histories(unreached);
    merge_diagnostics(diagnostics, as_built, unreached);
    list_histories(build);
}

void close_build(InspectedBuild *build, bool is_quiet) {
    Compilation *as_built = &build->as_built.compilation;
    Compilation *unreached = &build->unreached.compilation;
    as_built->is_quiet = is_quiet || !build->as_built.shown.count;
    unreached->is_quiet = is_quiet || !build->unreached.shown.count;
    if (unreached->frontend && !unreached->is_quiet) frontend_report_pdbs(unreached->frontend, as_built->diagnostics);
    close_inspection(&build->as_built);
    close_inspection(&build->unreached);
}
