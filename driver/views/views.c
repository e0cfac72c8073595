#include "driver/views/views.h"

#include "driver/support/files.h"

void show_histories(const HistoryList *histories, const Options *options, Diagnostics *diagnostics) {
    Arena arena = {0};
    Buffer text = {.arena = &arena};
    FILE *stream = options->output ? NULL : stdout;
    if (options->format == VIEW_HTML)
        view_page(&text, histories, options);
    else if (options->format == VIEW_DOT)
        view_dot(&text, histories, options);
    else if (options->against)
        view_comparisons(&text, histories, options, palette_for(stream));
    else if (shows_plain_ir(options))
        view_plain_ir(&text, histories, options, !is_terminal(stream));
    else
        view_text(&text, histories, options, palette_for(stream));
    write_whole_file(options->output, &text, diagnostics);
    arena_free(&arena);
}
