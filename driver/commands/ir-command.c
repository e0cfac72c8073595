// pencil ir. It inspects one build, or two for --against, and shows the methods that have the stage that is asked for.
#include "driver/commands/commands.h"
#include "driver/input/input.h"
#include "driver/support/files.h"
#include "driver/support/nearest.h"
#include "driver/views/comparison.h"
#include "driver/views/inspection.h"
#include "driver/views/views.h"
#include "ir/display-name.h"

static void report_no_match(InspectedBuild *build, Diagnostics *diagnostics) {
    Compilation *compilation = &build->as_built.compilation;
    const Options *options = compilation->options;
    Arena *arena = &compilation->arena;
    if (!options->pattern) {
        report_error(diagnostics, "%s: it has no methods with code", options->input);
        return;
    }
    StringList names = {0};
    FOR_EACH (method, &build->input_methods) PUSH(arena, &names, method_display_name(arena, method));
    FOR_EACH (method, &compilation->program.reached)
        if (method->body) PUSH(arena, &names, method_display_name(arena, method));
    report_error(diagnostics, "%s: it has or reaches no method whose name contains '%s'%s", options->input,
                 options->pattern, suggest_names(arena, options->pattern, &names, build->input_methods.count));
}

static bool has_state(const History *history, const Options *options, Arena *arena) {
    if (shows_plain_ir(options)) return history->copy || (!options->after && history->method->body);
    return chosen_stages(history, options, arena).count ||
           (history->counterpart && chosen_stages(history->counterpart, options, arena).count);
}

static void show(InspectedBuild *build, InspectedBuild *other, Diagnostics *diagnostics) {
    Compilation *compilation = &build->as_built.compilation;
    const Options *options = compilation->options;
    Arena *arena = &compilation->arena;
    if (options->against) pair_histories(&build->histories, &other->histories, options, arena);
    HistoryList shown = {0};
    FOR_EACH (history, &build->histories)
        if (has_state(history, options, arena)) PUSH(arena, &shown, history);
    if (!build->histories.count)
        report_no_match(build, diagnostics);
    else if (!shown.count)
        report_error(diagnostics, "%s: the pass '%s' did not run on any such method", options->input,
                     options->after ? options->after : AFTER_IMPORT);
    check_output(compilation, options->output);
    if (options->against) check_output(&other->as_built.compilation, options->output);
    if (!diagnostics->error) show_histories(&shown, options, diagnostics);
}

static uint64_t hash_of_assembly(const Options *options) {
    Arena scratch = {0};
    Buffer bytes = {.arena = &scratch};
    if (options->is_from_source) read_whole_file(options->assembly, &bytes, &(Diagnostics){.arena = &scratch});
    uint64_t hash = hash_bytes(buffer_text(&bytes), bytes.size);
    arena_free(&scratch);
    return hash;
}

// A project may compile differently for other flags, such as another target, and yet into the same file.
static void prepare_other_input(const Options *options, Diagnostics *diagnostics) {
    Options *other_options = options->other_build;
    other_options->cache = options->cache; // This process holds its lock already.
    other_options->cache_lock = options->cache_lock;
    uint64_t hash = hash_of_assembly(options);
    if (prepare_input(other_options, diagnostics) && hash_of_assembly(options) != hash)
        report_error(diagnostics, "%s: these flags compile it to another assembly in the same place", options->input);
}

// The other build's warnings would only repeat those of the first.
void run_ir_command(const Options *options, Diagnostics *diagnostics) {
    InspectedBuild build = {0};
    InspectedBuild other = {0};
    Diagnostics other_diagnostics = {.arena = diagnostics->arena};
    if (options->against) prepare_other_input(options, &other_diagnostics);
    if (!other_diagnostics.error) inspect_build(&build, options, diagnostics);
    if (options->against && !diagnostics->error && !other_diagnostics.error)
        inspect_build(&other, options->other_build, &other_diagnostics);
    if (other_diagnostics.error) {
        name_input_in_messages(options->other_build, &other_diagnostics);
        report_error(diagnostics, "--against: %s", other_diagnostics.error);
    }
    if (!diagnostics->error) show(&build, &other, diagnostics);
    close_build(&build, false);
    close_build(&other, true);
}
