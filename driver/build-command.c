// pencil build
#include <string.h>

#include "driver/commands.h"
#include "driver/compilation.h"
#include "driver/files.h"
#include "driver/header-file.h"

static void check_outputs(Compilation *compilation) {
    const Options *options = compilation->options;
    Diagnostics *diagnostics = compilation->diagnostics;
    check_output(compilation, options->output);
    check_output(compilation, options->depfile);
    if (options->depfile && is_same_file(options->depfile, options->output, diagnostics->arena))
        report_error(diagnostics, "%s: the executable and the depfile need different names", options->depfile);
}

static void print_make_path(Buffer *rule, const char *path) {
    for (; *path; path++) {
        if (strchr(" \t#:", *path)) buffer_print(rule, "\\");
        if (*path == '$') buffer_print(rule, "$");
        buffer_append(rule, path, 1);
    }
}

static Buffer make_rule(Arena *arena, const char *output, const StringList *inputs) {
    Buffer rule = {.arena = arena};
    print_make_path(&rule, output);
    buffer_print(&rule, ":");
    FOR_EACH (input, inputs) {
        buffer_print(&rule, " \\\n  ");
        print_make_path(&rule, input);
    }
    buffer_print(&rule, "\n");
    return rule;
}

// The program loads them from its own folder.
static void copy_native_libraries(const Options *options, Diagnostics *diagnostics) {
    FOR_EACH (path, &options->native_libraries) {
        Arena scratch = {0};
        Buffer contents = {.arena = &scratch};
        const char *copy = arena_format(&scratch, "%s%s", folder_of(&scratch, options->output), basename(path));
        if (read_whole_file(path, &contents, diagnostics)) update_file(copy, &contents, 0777, diagnostics);
        arena_free(&scratch);
    }
}

static void write_outputs(Compilation *compilation) {
    const Options *options = compilation->options;
    Diagnostics *diagnostics = compilation->diagnostics;
    StringList inputs = files_read(compilation);
    check_outputs(compilation);
    StagedFile header = stage_header(compilation);
    mode_t mode = options->emit == EMIT_OBJECT ? 0666 : 0777;
    StagedFile executable = stage_file(options->output, &compilation->executable, mode, diagnostics);
    if (executable.temporary) copy_native_libraries(options, diagnostics);
    if (options->depfile) {
        Buffer rule = make_rule(&compilation->arena, options->output, &inputs);
        StagedFile depfile = stage_file(options->depfile, &rule, 0666, diagnostics);
        commit_file(&depfile, diagnostics);
    }
    commit_file(&executable, diagnostics);
    commit_file(&header, diagnostics);
}

void run_build_command(const Options *options, Diagnostics *diagnostics) {
    Compilation compilation = {.options = options, .diagnostics = diagnostics};
    if (compile_through(&compilation, PHASE_GENERATE)) write_outputs(&compilation);
    compilation_finish(&compilation);
}
