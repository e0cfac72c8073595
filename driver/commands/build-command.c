// pencil build. It writes the output and what goes with it, unless a stamp shows that they are up to date.
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/commands/commands.h"
#include "driver/commands/copy-content.h"
#include "driver/commands/header-file.h"
#include "driver/commands/up-to-date.h"
#include "driver/compilation.h"
#include "driver/input/project.h"
#include "driver/support/files.h"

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

// Each input gets an empty rule too, so that Make builds again, and does not stop, once one has been removed.
static Buffer make_rule(Arena *arena, const char *output, const StringList *inputs) {
    Buffer rule = {.arena = arena};
    print_make_path(&rule, output);
    buffer_print(&rule, ":");
    FOR_EACH (input, inputs) {
        buffer_print(&rule, " \\\n  ");
        print_make_path(&rule, input);
    }
    buffer_print(&rule, "\n");
    FOR_EACH (input, inputs) {
        print_make_path(&rule, input);
        buffer_print(&rule, ":\n");
    }
    return rule;
}

static void update_content(const Options *options, Diagnostics *diagnostics) {
    if (!target_facts(options->platform, options->cpu_level).has_files) return;
    StringList made = copy_content(options, diagnostics);
    ignore_own_outputs(options, &made, diagnostics);
}

static void write_outputs(Compilation *compilation, Stamp *stamp) {
    const Options *options = compilation->options;
    Diagnostics *diagnostics = compilation->diagnostics;
    StringList inputs = files_read(compilation);
    check_outputs(compilation);
    StagedFile header = stage_header(compilation);
    mode_t mode = options->output_kind == OUTPUT_OBJECT ? 0666 : 0777;
    StagedFile executable = stage_file(options->output, &compilation->executable, mode, diagnostics);
    bool is_lasting = executable.temporary != NULL; // A device or a pipe keeps nothing.
    if (options->depfile) {
        Buffer rule = make_rule(&compilation->arena, options->output, &inputs);
        StagedFile depfile = stage_file(options->depfile, &rule, 0666, diagnostics);
        commit_file(&depfile, diagnostics);
        is_lasting &= depfile.temporary != NULL;
    }
    commit_file(&executable, diagnostics);
    commit_file(&header, diagnostics);
    if (executable.temporary && !diagnostics->error) update_content(options, diagnostics);
    // Putting the output in place has changed its folder, which may be one of the inputs.
    if (is_lasting && !diagnostics->error) utimensat(AT_FDCWD, options->output, NULL, 0);
    const char *outputs[] = {options->output, options->depfile, header.path};
    StringList written = {0};
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        if (outputs[i]) PUSH(stamp->arena, &written, absolute_path(stamp->arena, outputs[i]));
    FOR_EACH (path, &written) stamp_add(stamp, ON_RESULT, path);
    ignore_own_outputs(options, &written, diagnostics);
    if (stamp->path && is_lasting) record_compilation(compilation, stamp);
}

// An assembly is always compiled: whoever has built it has a tool that knows when to.
static Stamp stamp_for(const Options *options, Arena *arena) {
    if (!options->cache) return (Stamp){.arena = arena};
    const char *settings =
        arena_format(arena, "%s%s\n%s\n%s", describe_settings(options, arena), absolute_path(arena, options->output),
                     options->output, options->depfile ? absolute_path(arena, options->depfile) : "");
    return stamp_new(arena, arena_format(arena, "%s/build.stamp", options->cache), settings);
}

// Make would start pencil again and again for an output that stays older than an input.
static bool is_older_than_a_source(const Options *options) {
    struct stat output;
    struct stat source;
    if (!options->depfile || stat(options->output, &output) != 0) return false;
    FOR_EACH (path, &options->sources)
        if (stat(path, &source) == 0 && nanoseconds(source.st_mtim) > nanoseconds(output.st_mtim)) return true;
    return false;
}

void run_build_command(const Options *options, Diagnostics *diagnostics) {
    Stamp stamp = stamp_for(options, diagnostics->arena);
    if (stamp.path && !is_older_than_a_source(options) && is_up_to_date(options, &stamp)) {
        update_content(options, diagnostics);
        return;
    }
    if (stamp.path) start_record(options, &stamp);
    Compilation compilation = {.options = options, .diagnostics = diagnostics};
    if (compile_through(&compilation, PHASE_GENERATE)) write_outputs(&compilation, &stamp);
    compilation_finish(&compilation);
}
