#include <string.h>

#include "driver/views/comparison.h"
#include "driver/views/views.h"
#include "ir/text/syntax.h"

enum { CONTEXT_LINES = 2 };

static void print_heading(Buffer *text, const History *history, const char *stage, bool is_first,
                          const Palette *palette) {
    buffer_format(text, "%s%s; %s%s%s%s\n", text->size ? "\n" : "", palette->bold, history->name,
                  stage ? " after " : "", stage ? stage : "", palette->plain);
    if (is_first && history->note) buffer_format(text, "%s; %s%s\n", palette->yellow, history->note, palette->plain);
}

static const Function *plain_function(const History *history) {
    return history->copy ? history->copy : history->method->body;
}

void view_plain_ir(Buffer *text, const HistoryList *histories, const Options *options, bool has_declarations) {
    Labels labels = {.arena = text->arena};
    FOR_EACH (history, histories)
        labels.joins_programs |= plain_function(history)->program != plain_function(histories->items[0])->program;
    FOR_EACH (history, histories) label_of(&labels, LABEL_METHOD, history->method);
    if (has_declarations && histories->count) buffer_print(text, IR_VERSION_LINE "\n");
    FOR_EACH (history, histories) {
        print_heading(text, history, options->after, true, palette_for(has_declarations ? NULL : stdout));
        print_function_in_module(text, plain_function(history), &labels, false);
    }
    if (!has_declarations || !histories->count) return;
    buffer_print(text, "\n; What `pencil opt` needs in order to read the above.\n");
    print_excerpt_declarations(text, plain_function(histories->items[0])->program, &labels);
}

static bool is_near_change(const Diff *diff, uint32_t index) {
    for (uint32_t i = index < CONTEXT_LINES ? 0 : index - CONTEXT_LINES; i <= index + CONTEXT_LINES; i++)
        if (i < diff->count && diff->items[i].change != LINE_KEPT) return true;
    return false;
}

// After a gap, the label of the block comes first.
static void print_diff(Buffer *text, const Diff *diff, const Palette *palette) {
    const char *const colours[] = {[LINE_KEPT] = "", [LINE_ADDED] = palette->green, [LINE_REMOVED] = palette->red};
    const Line *skipped_label = NULL;
    const Line *skipped = NULL;
    FOR_EACH (entry, diff) {
        if (!is_near_change(diff, entry_index)) {
            skipped = entry.line;
            if (skipped->kind == LINE_LABEL) skipped_label = skipped;
            continue;
        }
        if (skipped_label && entry.line->kind != LINE_LABEL) buffer_format(text, "  %s\n", skipped_label->text);
        if (skipped && (skipped != skipped_label || entry.line->kind == LINE_LABEL))
            buffer_format(text, "%s      ...%s\n", palette->faint, palette->plain);
        skipped = skipped_label = NULL;
        buffer_format(text, "%s%c %s%s\n", colours[entry.change], " +-"[entry.change], entry.line->text,
                      entry.change ? palette->plain : "");
    }
}

static void print_changes(Buffer *text, const Stage *stage, const Palette *palette) {
    Arena scratch = {0};
    Diff diff = diff_listings(stage->before, stage->listing, line_text, &scratch);
    print_diff(text, &diff, palette);
    arena_free(&scratch);
}

static void print_unchanged(Buffer *text, StringList *passes, const Palette *palette) {
    FOR_EACH (pass, passes)
        buffer_format(text, "%s%s%s", pass_index ? "" : palette->faint, pass_index ? ", " : "; unchanged by ", pass);
    if (passes->count) buffer_format(text, "%s\n", palette->plain);
    passes->count = 0;
}

static void print_history(Buffer *text, const History *history, const Options *options, const Palette *palette) {
    StageList stages = chosen_stages(history, options, text->arena);
    StringList unchanged = {0};
    bool is_first = true;
    FOR_EACH (stage, &stages) {
        if (options->shows_diff && !stage.before && stages.count > 1) continue;
        bool is_unchanged = stage.before == stage.listing;
        if (is_unchanged) PUSH(text->arena, &unchanged, stage.name);
        if (!is_unchanged) print_unchanged(text, &unchanged, palette);
        if (!is_unchanged || is_first)
            print_heading(text, history, is_unchanged ? NULL : stage.name, is_first, palette);
        is_first = false;
        if (is_unchanged) continue;
        if (options->shows_diff && stage.before)
            print_changes(text, &stage, palette);
        else
            FOR_EACH (line, &stage.listing->lines) buffer_format(text, "%s\n", line.text);
    }
    print_unchanged(text, &unchanged, palette);
}

void view_text(Buffer *text, const HistoryList *histories, const Options *options, const Palette *palette) {
    FOR_EACH (history, histories) print_history(text, history, options, palette);
}

static void print_comparison(Buffer *text, const Comparison *comparison, const char *flags, const Palette *palette) {
    if (comparison->own && comparison->other) {
        buffer_format(text, "; %u instructions, and %u with %s\n", listing_instruction_count(comparison->own->listing),
                      listing_instruction_count(comparison->other->listing), flags);
        print_diff(text, &comparison->diff, palette);
    } else {
        buffer_format(text, "; That pass runs on it only %s %s.\n", comparison->own ? "without" : "with", flags);
    }
}

// Returns false if the method is the same in both builds.
static bool print_comparisons(Buffer *text, const History *history, const Options *options, const Palette *palette) {
    Arena scratch = {0};
    ComparisonList comparisons = compare_builds(history, options, &scratch);
    bool differs = !history->counterpart;
    if (differs) print_heading(text, history, NULL, true, palette);
    FOR_EACH (comparison, &comparisons) {
        if (!comparison.differs) continue;
        print_heading(text, history, comparison.name ? comparison.name : "the last pass", !differs, palette);
        print_comparison(text, &comparison, printable(&scratch, options->against), palette);
        differs = true;
    }
    arena_free(&scratch);
    return differs;
}

void view_comparisons(Buffer *text, const HistoryList *histories, const Options *options, const Palette *palette) {
    HistoryList same = {0};
    FOR_EACH (history, histories)
        if (!print_comparisons(text, history, options, palette)) PUSH(text->arena, &same, history);
    if (!same.count) return;
    buffer_format(text, "%s%s; The same with %s:\n", text->size ? "\n" : "", palette->faint,
                  printable(text->arena, options->against));
    FOR_EACH (history, &same) buffer_format(text, ";     %s\n", history->name);
    buffer_print(text, palette->plain);
}
