#include "driver/input/input.h"

#include <string.h>

#include "driver/files.h"
#include "driver/input/cache.h"
#include "driver/input/source-file.h"

static const char *default_output(const Options *options, Arena *arena) {
    static const char *const extensions[] = {[EMIT_EXECUTABLE] = "", [EMIT_OBJECT] = ".o", [EMIT_SHARED] = ".so"};
    return arena_format(arena, "%s%s", options->name, extensions[options->emit]);
}

bool prepare_input(Options *options, Diagnostics *diagnostics) {
    options->assembly = options->input;
    options->name = stem_of(diagnostics->arena, options->input);
    if (has_extension(options->input, ".cs")) compile_source_file(options, diagnostics);
    if (options->command == COMMAND_RUN && !diagnostics->error) open_cache(options, diagnostics);
    if (options->command == COMMAND_BUILD && !options->output)
        options->output = default_output(options, diagnostics->arena);
    return !diagnostics->error;
}

const char *in_terms_of_input(const Options *options, const char *message, Arena *arena) {
    if (!options->assembly || strncmp(message, options->assembly, strlen(options->assembly)) != 0) return message;
    return arena_format(arena, "%s%s", options->input, message + strlen(options->assembly));
}
