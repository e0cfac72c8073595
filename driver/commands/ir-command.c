// pencil ir. What the program reaches is shown as a build compiles it. Making the other methods reachable would change
// that, since passes know the whole program, so they come from a second compilation.
#include <stdlib.h>
#include <string.h>

#include "backend/link/shake.h"
#include "driver/commands/commands.h"
#include "driver/compilation.h"
#include "driver/support/nearest.h"
#include "driver/views/views.h"
#include "frontend/debug/inspect.h"
#include "ir/display-name.h"

// One of those two compilations, which are called `as_built` and `unreached` below.
typedef struct Inspection {
    Compilation compilation;
    Recorder recorder;
    MachineObserver observer;
    HistoryList shown;
} Inspection;

static void restart_recorder(void *context) {
    Recorder *recorder = context;
    recorder_free(recorder);
    *recorder = (Recorder){.options = recorder->options, .lock = PTHREAD_MUTEX_INITIALIZER};
}

static bool open_inspection(Inspection *inspection, const Options *options, Diagnostics *diagnostics) {
    *inspection = (Inspection){
        .compilation = {.options = options,
                        .diagnostics = diagnostics,
                        .pipeline = {.observe = record_pass, .observer_context = &inspection->recorder},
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
    int order = strcmp(a->name, b->name);
    return order ? order : (int)a->method->id - (int)b->method->id;
}

static void report_no_match(Inspection *as_built, const MethodList *own, Diagnostics *diagnostics) {
    const Options *options = as_built->compilation.options;
    Arena *arena = &as_built->compilation.arena;
    if (!options->pattern) {
        report_error(diagnostics, "%s: it has no methods with code", options->input);
        return;
    }
    StringList names = {0};
    FOR_EACH (method, own) PUSH(arena, &names, method_display_name(arena, method));
    uint32_t own_count = names.count;
    FOR_EACH (method, &as_built->compilation.program.reached)
        if (method->body) PUSH(arena, &names, method_display_name(arena, method));
    report_error(diagnostics, "%s: it has or reaches no method whose name contains '%s'%s", options->input,
                 options->pattern, suggest_names(arena, options->pattern, &names, own_count));
}

static void show(Inspection *as_built, const Inspection *unreached, Diagnostics *diagnostics) {
    const Options *options = as_built->compilation.options;
    Arena *arena = &as_built->compilation.arena;
    HistoryList all = {0};
    const HistoryList *lists[] = {&as_built->shown, &unreached->shown};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        FOR_EACH (history, lists[i]) {
            bool has_state = shows_plain_ir(options) ? history->copy || (!options->after && history->method->body)
                                                     : chosen_stages(history, options, arena).count > 0;
            if (has_state) PUSH(arena, &all, history);
        }
    }
    if (!all.count) {
        report_error(diagnostics, "%s: the pass '%s' did not run on any such method", options->input,
                     options->after ? options->after : AFTER_IMPORT);
        return;
    }
    qsort(all.items, all.count, sizeof *all.items, compare_histories);
    check_output(&as_built->compilation, options->output);
    if (!diagnostics->error) show_histories(&all, options, diagnostics);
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

void run_ir_command(const Options *options, Diagnostics *diagnostics) {
    Inspection as_built = {0};
    Inspection unreached = {0};
    Diagnostics unreached_diagnostics = {.arena = diagnostics->arena};
    Options unreached_options = *options;
    if (open_inspection(&as_built, options, diagnostics)) find_reached(&as_built);
    unreached_options.is_open = as_built.compilation.program.is_open;
    if (as_built.shown.count) unreached_options.shows_statistics = false;
    if (!diagnostics->error && open_inspection(&unreached, &unreached_options, &unreached_diagnostics)) {
        MethodList own = frontend_input_methods(unreached.compilation.frontend, options->pattern);
        find_unreached(&unreached, &as_built, &own);
        if (unreached.shown.count) reach_unreached(&unreached);
        finish_histories(&as_built);
        finish_histories(&unreached);
        merge_diagnostics(diagnostics, &as_built, &unreached);
        if (!as_built.shown.count && !unreached.shown.count) report_no_match(&as_built, &own, diagnostics);
        if (!diagnostics->error) show(&as_built, &unreached, diagnostics);
        if (unreached.shown.count) frontend_report_pdbs(unreached.compilation.frontend, diagnostics);
        as_built.compilation.is_quiet = !as_built.shown.count;
        unreached.compilation.is_quiet = !unreached.shown.count;
    }
    if (unreached_diagnostics.error && !unreached.compilation.frontend)
        report_error(diagnostics, "%s", unreached_diagnostics.error);
    close_inspection(&as_built);
    close_inspection(&unreached);
}
