// The forms in which `pencil ir` and `pencil opt` show histories. Each appends to a buffer, whose arena it also uses.
#pragma once

#include "driver/support/terminal.h"
#include "driver/views/history.h"

// One state of each method, as IR text. With the declarations it is an excerpt that `pencil opt` reads.
void view_plain_ir(Buffer *text, const HistoryList *histories, const Options *options, bool has_declarations);
// Listings, or what changed from each to the next.
void view_text(Buffer *text, const HistoryList *histories, const Options *options, const Palette *palette);
// What the flags of --against change.
void view_comparisons(Buffer *text, const HistoryList *histories, const Options *options, const Palette *palette);
// One graph for Graphviz.
void view_dot(Buffer *text, const HistoryList *histories, const Options *options);
// One page that needs nothing else.
void view_page(Buffer *text, const HistoryList *histories, const Options *options);

// Writes the view that the options ask for, to their output or else to standard output.
void show_histories(const HistoryList *histories, const Options *options, Diagnostics *diagnostics);
