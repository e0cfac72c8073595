// What pencil says to the user, in colour on the streams that should have it.
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/diagnostics.h"

// Escape sequences, or empty strings.
typedef struct Palette {
    const char *bold, *faint, *red, *green, *yellow, *cyan, *plain;
} Palette;

#define WIPE_LINE "\r\033[K"

bool is_terminal(FILE *stream);
// Whether it is a terminal that understands WIPE_LINE.
bool can_redraw(FILE *stream);
// A terminal has colour unless NO_COLOR is set or TERM is `dumb`. CLICOLOR_FORCE gives it to any stream but a null one.
const Palette *palette_for(FILE *stream);

// The word in single quotes, for a command that the user is to paste into a shell.
const char *shell_quoted(Arena *arena, const char *word);

// These write on standard error. The warnings are then forgotten. Unless all are asked for, one cause draws one
// warning, and only the first few have their chains of calls.
void print_warnings(Diagnostics *diagnostics, bool shows_all);
void show_error(const char *message);
// In the form that MSBuild picks out of a tool's output: one line each, with the project and a code.
void print_for_msbuild(const char *project, const Diagnostics *diagnostics);
