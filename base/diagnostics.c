#include "base/diagnostics.h"

void report_error(Diagnostics *diagnostics, const char *format, ...) {
    if (diagnostics->error) return;
    va_list arguments;
    va_start(arguments, format);
    char *message = arena_vformat(diagnostics->arena, format, arguments);
    va_end(arguments);
    // Names come from the input, and must neither break the line nor steer the terminal.
    for (char *next = message; *next; next++)
        if ((unsigned char)*next < ' ') *next = '?';
    diagnostics->error = message;
}
