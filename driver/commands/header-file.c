#include "driver/commands/header-file.h"

#include <string.h>
#include <sys/stat.h>

#include "frontend/interop/c-header.h"

static const char *header_path(Arena *arena, const char *output) {
    const char *name = basename(output);
    const char *end = strstr(name, ".so.");
    if (!end) end = strrchr(name, '.');
    if (!end || end == name) end = name + strlen(name);
    return arena_format(arena, "%.*s.h", (int)(end - output), output);
}

// Git or an editor may have changed the end of the line, or put a byte order mark before it.
static void check_that_pencil_wrote(const char *path, Arena *arena, Diagnostics *diagnostics) {
    struct stat status;
    Buffer text = {.arena = arena};
    if (stat(path, &status) != 0 || !status.st_size || !read_whole_file(path, &text, diagnostics)) return;
    const char *start = buffer_text(&text) + (strncmp(buffer_text(&text), "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    if (strncmp(start, C_HEADER_MARK, strlen(C_HEADER_MARK)) != 0)
        report_error(diagnostics,
                     "%s: the header would replace this file, which pencil did not write. Choose another -o", path);
}

StagedFile stage_header(Compilation *compilation) {
    const Options *options = compilation->options;
    Diagnostics *diagnostics = compilation->diagnostics;
    Arena *arena = &compilation->arena;
    struct stat status;
    if (!compilation->program.c_header || (stat(options->output, &status) == 0 && !S_ISREG(status.st_mode)))
        return (StagedFile){0};
    const char *path = header_path(arena, options->output);
    if (is_same_file(path, options->output, arena) || (options->depfile && is_same_file(path, options->depfile, arena)))
        report_error(diagnostics, "%s: the header and the other outputs need different names", path);
    check_that_pencil_wrote(path, arena, diagnostics);
    Buffer text = {.arena = arena};
    buffer_print(&text, compilation->program.c_header);
    return stage_file(path, &text, 0666, diagnostics);
}
