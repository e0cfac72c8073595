#include "driver/views/history.h"

#include <string.h>

#include "driver/views/fingerprint.h"
#include "frontend/debug/inspect.h"
#include "frontend/debug/list-cil.h"
#include "ir/display-name.h"

static bool is_after(const Options *options, const char *name) {
    return options->after && strcmp(options->after, name) == 0;
}

bool is_machine_stage(const char *name) { return strcmp(name, AFTER_REGALLOC) == 0 || strcmp(name, AFTER_ASM) == 0; }

static bool is_ir_stage(const char *name) { return strcmp(name, AFTER_CIL) != 0 && !is_machine_stage(name); }

bool shows_plain_ir(const Options *options) {
    return options->format == VIEW_TEXT && !options->shows_diff && !options->shows_weights && !options->against &&
           !is_after(options, AFTER_ALL) && (!options->after || is_ir_stage(options->after));
}

bool shows_stage(const Options *options, const char *name) {
    if (options->format == VIEW_HTML || is_after(options, name)) return true;
    if (options->against && !options->after) return strcmp(name, AFTER_ASM) == 0;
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

static Listing *add_stage(History *history, const char *name) {
    Listing *listing = NEW(&history->arena, Listing);
    *listing = listing_new(&history->arena);
    PUSH(&history->arena, &history->stages, (Stage){name, listing, NULL});
    return listing;
}

// Most runs of a pass change nothing, and their listings are not kept.
static void list_pass(History *history, const Function *function, const char *pass, bool traces_lineage) {
    if (strcmp(pass, AFTER_IMPORT) == 0) { // A few bodies are built twice.
        history->stages.count = 0;
        history->lineage = (Lineage){0};
    }
    const Listing *before = history->stages.count ? LAST(&history->stages).listing : NULL;
    uint64_t fingerprint = fingerprint_of(function);
    if (before && fingerprint == history->fingerprint &&
        !history->shows_weights) { // Weights depend on its callers too.
        PUSH(&history->arena, &history->stages, (Stage){pass, before, before});
        return;
    }
    history->fingerprint = fingerprint;
    Arena scratch = {0};
    Listing trial = listing_new(&scratch);
    trial.shows_weights = history->shows_weights;
    list_function(&trial, function, &history->names, &scratch);
    if (before && listings_read_alike(before, &trial)) {
        PUSH(&history->arena, &history->stages, (Stage){pass, before, before});
        if (traces_lineage) trace_idle_pass(&history->lineage, &trial, function);
    } else {
        Listing *listing = listing_copy(&history->arena, &trial, before, &scratch);
        PUSH(&history->arena, &history->stages, (Stage){pass, listing, before});
        if (traces_lineage) trace_pass(&history->lineage, listing, function, &scratch);
    }
    arena_free(&scratch);
}

bool is_recorded(void *context, Method *method) { return history_of(context, method); }

void record_pass(void *context, const Function *function, const char *pass) {
    Recorder *recorder = context;
    bool is_plain = shows_plain_ir(recorder->options);
    History *history = !is_plain || is_after(recorder->options, pass) ? history_of(recorder, function->method) : NULL;
    if (!history) return;
    if (is_plain) {
        function_free(history->copy);
        history->copy = function_clone(function);
    } else {
        list_pass(history, function, pass, recorder->options->format == VIEW_HTML);
    }
}

static void record_selection(void *context, const Machine *machine) {
    History *history = history_of(context, machine->function->method);
    if (history) history->origins = note_origins(machine, &history->arena);
}

static void record_code(void *context, const Machine *machine, const Code *code) {
    History *history = history_of(context, machine->function->method);
    if (!history) return;
    Listing *allocation = add_stage(history, AFTER_REGALLOC);
    list_allocation(allocation, machine, &history->origins, &history->names);
    trace_selection(&history->lineage, allocation, machine->function);
    Listing *assembly = add_stage(history, AFTER_ASM);
    list_assembly(assembly, machine, code, &history->origins);
    trace_selection(&history->lineage, assembly, machine->function);
    history->code_size_in_bytes = (uint32_t)code->bytes.size;
}

MachineObserver machine_recorder(Recorder *recorder) {
    return (MachineObserver){recorder, record_selection, record_code};
}

static void record_call(Recorder *recorder, Method *caller, const Method *callee) {
    for (; callee; callee = thunk_target(callee)) {
        History *history = map_get(&recorder->by_method, (uintptr_t)callee);
        if (history && history->match && (!history->callers.count || LAST(&history->callers) != caller))
            PUSH(&history->arena, &history->callers, caller);
    }
}

static void record_calls(Recorder *recorder, Method *caller, const Instruction *instruction) {
    const Selector *selector = instruction->method && instruction->op != OP_CALL ? instruction->method->selector : NULL;
    if (selector)
        FOR_EACH (target, &selector->targets) record_call(recorder, caller, target.method);
    if (instruction->op == OP_CALL) record_call(recorder, caller, instruction->method);
    for (uint32_t i = 0; i < instruction->source_count; i++)
        if (instruction->sources[i]->kind == LOCATION_FUNCTION)
            record_call(recorder, caller, instruction->sources[i]->method);
}

void record_callers(Recorder *recorder, const Program *program) {
    FOR_EACH (method, &program->reached) {
        if (!method->body || thunk_target(method)) continue;
        FOR_EACH (block, &method->body->blocks)
            FOR_EACH_INSTRUCTION (instruction, block) record_calls(recorder, method, instruction);
    }
}

void record_cil(History *history) {
    list_cil(add_stage(history, AFTER_CIL), history->method);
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

const Stage *last_stage(const History *history, const char *name) {
    for (uint32_t i = history->stages.count; i--;) {
        const Stage *stage = &history->stages.items[i];
        if (name ? strcmp(stage->name, name) == 0 : is_ir_stage(stage->name)) return stage;
    }
    return NULL;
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
