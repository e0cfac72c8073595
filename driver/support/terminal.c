#include "driver/support/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/map.h"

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

// A warning's first line ends with its cause, after the last colon.
static uint32_t *count_for_cause(Arena *arena, BytesMap *counts, const char *warning) {
    const char *end = warning + strcspn(warning, "\n");
    const char *cause = warning;
    for (const char *colon; (colon = strstr(cause, ": ")) && colon < end;) cause = colon + 2;
    uint32_t *count = bytes_map_get(counts, cause, (size_t)(end - cause));
    if (!count) bytes_map_put(arena, counts, cause, (size_t)(end - cause), count = NEW(arena, uint32_t));
    return count;
}

void print_warnings(Diagnostics *diagnostics, bool shows_all) {
    enum { MOST_CHAINS = 5 };
    const Palette *palette = palette_for(stderr);
    Arena arena = {0};
    BytesMap counts = {0};
    uint32_t chain_count = 0;
    bool has_left_out = false;
    FOR_EACH (warning, &diagnostics->warnings)
        if (strchr(warning, '\n')) ++*count_for_cause(&arena, &counts, warning);
    FOR_EACH (warning, &diagnostics->warnings) {
        const char *chain = shows_all ? NULL : strchr(warning, '\n');
        uint32_t *count = chain ? count_for_cause(&arena, &counts, warning) : &(uint32_t){1};
        if (!*count) continue;
        bool is_cut = chain && ++chain_count > MOST_CHAINS;
        fprintf(stderr, "pencil: %s%swarning:%s %.*s\n", palette->bold, palette->yellow, palette->plain,
                (int)(is_cut ? (size_t)(chain - warning) : strlen(warning)), warning);
        if (*count > 1) fprintf(stderr, "    and in %u more place%s\n", *count - 1, *count > 2 ? "s" : "");
        has_left_out |= is_cut || *count > 1;
        *count = 0;
    }
    if (has_left_out) fputs("pencil: --strict shows the chain of calls for each warning\n", stderr);
    arena_free(&arena);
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
