#include "driver/support/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

bool is_terminal(FILE *stream) { return stream && isatty(fileno(stream)); }

bool can_redraw(FILE *stream) { return is_terminal(stream) && strcmp(variable("TERM"), "dumb") != 0; }

const Palette *palette_for(FILE *stream) {
    static const Palette none = {"", "", "", "", "", "", ""};
    static const Palette colours = {"\033[1m", "\033[2m", "\033[31m", "\033[32m", "\033[33m", "\033[36m", "\033[0m"};
    if (!stream || *variable("NO_COLOR")) return &none;
    if (*variable("CLICOLOR_FORCE") && strcmp(variable("CLICOLOR_FORCE"), "0") != 0) return &colours;
    return can_redraw(stream) ? &colours : &none;
}

const char *shell_quoted(Arena *arena, const char *word) {
    Buffer text = {.arena = arena};
    for (; *word; word++) buffer_format(&text, "%s%c", *word == '\'' ? "'\\'" : "", *word);
    return arena_format(arena, "'%s'", buffer_text(&text));
}

void print_warnings(Diagnostics *diagnostics, bool shows_all) {
    enum { MOST_CHAINS = 5 };
    const Palette *palette = palette_for(stderr);
    uint32_t chain_count = 0;
    FOR_EACH (warning, &diagnostics->warnings) {
        const char *chain = strchr(warning, '\n');
        size_t length =
            chain && !shows_all && ++chain_count > MOST_CHAINS ? (size_t)(chain - warning) : strlen(warning);
        fprintf(stderr, "pencil: %s%swarning:%s %.*s\n", palette->bold, palette->yellow, palette->plain, (int)length,
                warning);
    }
    if (chain_count > MOST_CHAINS) fputs("pencil: --strict shows the chain of calls for each warning\n", stderr);
    diagnostics->warnings.count = 0;
}

void show_error(const char *message) {
    const Palette *palette = palette_for(stderr);
    fprintf(stderr, "pencil: %s%serror:%s %s\n", palette->bold, palette->red, palette->plain, message);
}

static void print_on_one_line(const char *project, const char *kind, const char *message) {
    fprintf(stderr, "%s : %s: ", project, kind);
    for (; *message; message++) {
        if (*message != '\n') {
            fputc(*message, stderr);
            continue;
        }
        fputs(message[-1] == ':' ? " " : " > ", stderr);
        message += strspn(message + 1, " ");
    }
    fputc('\n', stderr);
}

void print_for_msbuild(const char *project, const Diagnostics *diagnostics) {
    FOR_EACH (warning, &diagnostics->warnings) print_on_one_line(project, "warning PENCIL001", warning);
    if (diagnostics->error) print_on_one_line(project, "error PENCIL002", diagnostics->error);
}
