#include "driver/views/history.h"

#include <string.h>

#include "frontend/debug/inspect.h"
#include "frontend/debug/list-cil.h"
#include "ir/display-name.h"

static bool is_after(const Options *options, const char *name) {
    return options->after && strcmp(options->after, name) == 0;
}

static bool is_machine_stage(const char *name) {
    return strcmp(name, AFTER_REGALLOC) == 0 || strcmp(name, AFTER_ASM) == 0;
}

static bool is_ir_stage(const char *name) { return strcmp(name, AFTER_CIL) != 0 && !is_machine_stage(name); }

bool shows_plain_ir(const Options *options) {
    return options->format == VIEW_TEXT && !options->shows_diff && !options->shows_weights &&
           !is_after(options, AFTER_ALL) && (!options->after || is_ir_stage(options->after));
}

bool shows_stage(const Options *options, const char *name) {
    if (options->format == VIEW_HTML || is_after(options, name)) return true;
    if (options->shows_diff) return is_ir_stage(name) && (!options->after || is_after(options, AFTER_ALL));
    return is_after(options, AFTER_ALL);
}

static History *new_history(Recorder *recorder, Method *method) {
    const char *pattern = recorder->options->pattern;
    History *history = NEW(&recorder->arena, History);
    if (pattern)
        history->match = match_method(pattern, method, &recorder->scratch);
    else if (recorder->wants_every_method || (method_input_row(method) && method_has_cil(method)))
        history->match = MATCH_EXACT;
    if (history->match) {
        history->method = method;
        history->name = printable(&history->arena, method_display_name(&recorder->scratch, method));
        history->shows_weights = recorder->options->shows_weights;
        history->names.arena = &history->arena;
        PUSH(&recorder->arena, &recorder->histories, history);
    }
    arena_reset(&recorder->scratch);
    map_put(&recorder->arena, &recorder->by_method, (uintptr_t)method, history);
    return history;
}

History *history_of(Recorder *recorder, Method *method) {
    pthread_mutex_lock(&recorder->lock);
    History *history = map_get(&recorder->by_method, (uintptr_t)method);
    if (!history) history = new_history(recorder, method);
    pthread_mutex_unlock(&recorder->lock);
    return history->match ? history : NULL;
}

static Listing *add_stage(History *history, const char *name, const Listing *before) {
    Listing *listing = NEW(&history->arena, Listing);
    *listing = listing_new(&history->arena);
    listing->shows_weights = history->shows_weights;
    PUSH(&history->arena, &history->stages, (Stage){name, listing, before});
    return listing;
}

// Most runs of a pass change nothing, and their listings are not kept.
static void list_pass(History *history, const Function *function, const char *pass) {
    if (strcmp(pass, AFTER_IMPORT) == 0) history->stages.count = 0; // A few bodies are built twice.
    const Listing *before = history->stages.count ? LAST(&history->stages).listing : NULL;
    Arena scratch = {0};
    Listing trial = listing_new(&scratch);
    trial.shows_weights = history->shows_weights;
    if (before) list_function(&trial, function, &history->names, &scratch);
    if (before && listings_read_alike(before, &trial))
        PUSH(&history->arena, &history->stages, (Stage){pass, before, before});
    else
        list_function(add_stage(history, pass, before), function, &history->names, &scratch);
    arena_free(&scratch);
}

void record_pass(void *context, const Function *function, const char *pass) {
    Recorder *recorder = context;
    bool is_plain = shows_plain_ir(recorder->options);
    History *history = !is_plain || is_after(recorder->options, pass) ? history_of(recorder, function->method) : NULL;
    if (!history) return;
    if (is_plain) {
        function_free(history->copy);
        history->copy = function_clone(function);
    } else {
        list_pass(history, function, pass);
    }
}

static void record_selection(void *context, const Machine *machine) {
    History *history = history_of(context, machine->function->method);
    if (history) history->origins = note_origins(machine, &history->arena);
}

static void record_code(void *context, const Machine *machine, const Code *code) {
    History *history = history_of(context, machine->function->method);
    if (!history) return;
    list_allocation(add_stage(history, AFTER_REGALLOC, NULL), machine, &history->origins, &history->names);
    list_assembly(add_stage(history, AFTER_ASM, NULL), machine, code, &history->origins);
}

MachineObserver machine_recorder(Recorder *recorder) {
    return (MachineObserver){recorder, record_selection, record_code};
}

void record_cil(History *history) {
    list_cil(add_stage(history, AFTER_CIL, NULL), history->method);
    Stage *stages = history->stages.items;
    Stage cil = LAST(&history->stages);
    memmove(stages + 1, stages, (history->stages.count - 1) * sizeof *stages);
    stages[0] = cil;
}

void recorder_free(Recorder *recorder) {
    FOR_EACH (history, &recorder->histories) {
        function_free(history->copy);
        arena_free(&history->arena);
    }
    arena_free(&recorder->arena);
    arena_free(&recorder->scratch);
}

StageList chosen_stages(const History *history, const Options *options, Arena *arena) {
    bool takes_one = options->format != VIEW_HTML && !options->shows_diff && !is_after(options, AFTER_ALL);
    StageList chosen = {0};
    FOR_EACH (stage, &history->stages) {
        bool is_default = takes_one && !options->after && is_ir_stage(stage.name);
        if (!is_default && !shows_stage(options, stage.name)) continue;
        if (takes_one) {
            chosen.count = 0;
            stage.before = NULL;
        }
        PUSH(arena, &chosen, stage);
    }
    return chosen;
}
