#include "driver/input/input.h"

#include <string.h>

#include "driver/input/app-files.h"
#include "driver/input/cache.h"
#include "driver/input/keep-files.h"
#include "driver/input/profile-files.h"
#include "driver/input/project.h"
#include "driver/input/source-file.h"
#include "driver/input/tool-package.h"
#include "driver/input/xml.h"
#include "driver/support/files.h"

// A project's folder often has the program's name, and the output then goes inside it.
static const char *default_output(const Options *options, Arena *arena) {
    static const char *const extensions[] = {[OUTPUT_EXECUTABLE] = "", [OUTPUT_OBJECT] = ".o", [OUTPUT_SHARED] = ".so"};
    const char *name = arena_format(arena, "%s%s", options->name, extensions[options->output_kind]);
    bool is_home = is_folder(name) && is_same_file(name, folder_of(arena, options->input), arena);
    return is_home ? arena_format(arena, "%s/%s", name, name) : name;
}

static void compile_source_file(Options *options, Diagnostics *diagnostics) {
    StringList directives = read_directives(options->input, diagnostics);
    if (diagnostics->error) return;
    if (directives.count || options->properties.count || !compile_plain_source_file(options, diagnostics))
        build_project(options, &directives, diagnostics);
}

static void find_assembly(Options *options, Diagnostics *diagnostics) {
    const char *input = options->input;
    options->assembly = input;
    options->name = stem_of(diagnostics->arena, input);
    if (is_project_file(input))
        build_project(options, &(StringList){0}, diagnostics);
    else if (has_extension(input, ".cs"))
        compile_source_file(options, diagnostics);
    else if (options->properties.count || options->configuration)
        report_error(diagnostics, "%s: it is compiled already, so -c and -p do not apply", input);
    else if (has_extension(input, ".nupkg"))
        unpack_tool(options, diagnostics);
    else if (has_extension(input, ".sln") || has_extension(input, ".slnx"))
        report_error(diagnostics, "%s: it is a solution. Name the project that has Main", input);
    else
        options->assembly = follow_link(diagnostics->arena, input); // The host looks for its files where it really is.
}

static void read_descriptors(Options *options, Diagnostics *diagnostics) {
    FOR_EACH (path, &options->descriptors) {
        Buffer bytes = {.arena = diagnostics->arena};
        if (check_regular_file(path, LARGEST_XML_FILE, diagnostics)) read_whole_file(path, &bytes, diagnostics);
        read_descriptor(path, &bytes, &options->switches, &options->kept, diagnostics);
        PUSH(diagnostics->arena, &options->sources, path);
    }
}

bool prepare_input(Options *options, Diagnostics *diagnostics) {
    if (is_folder(options->input)) options->input = find_project(options->input, diagnostics);
    if (!diagnostics->error) find_assembly(options, diagnostics);
    if (!diagnostics->error && options->msbuild_notes) take_msbuild_notes(options, diagnostics);
    if (!diagnostics->error) read_app_files(options, diagnostics);
    if (!diagnostics->error) read_descriptors(options, diagnostics);
    if (!options->has_cpu_level) options->cpu_level = target_facts(options->platform, CPU_BASELINE).default_cpu_level;
    check_output_kind(options, diagnostics);
    if (options->is_static) options->native_libraries = (StringList){0}; // It could not load them.
    if (!diagnostics->error) read_profiles(options, diagnostics);
    if (diagnostics->error) return false;
    if (options->command == COMMAND_BUILD && !options->output)
        options->output = default_output(options, diagnostics->arena);
    return options->command != COMMAND_RUN || open_cache(options, diagnostics);
}

static const char *with_input_name(const Options *options, const char *message, Arena *arena) {
    if (!options->assembly || strncmp(message, options->assembly, strlen(options->assembly)) != 0) return message;
    return arena_format(arena, "%s%s", options->input, message + strlen(options->assembly));
}

void name_input_in_messages(const Options *options, Diagnostics *diagnostics) {
    if (diagnostics->error) diagnostics->error = with_input_name(options, diagnostics->error, diagnostics->arena);
    FOR_EACH (warning, &diagnostics->warnings)
        diagnostics->warnings.items[warning_index] = with_input_name(options, warning, diagnostics->arena);
}
