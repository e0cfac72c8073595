#include "driver/input/source-file.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "driver/input/build-variables.h"
#include "driver/input/cache.h"
#include "driver/input/git-commit.h"
#include "driver/input/implicit-files.h"
#include "driver/input/run-sdk.h"
#include "driver/support/files.h"
#include "frontend/read/framework.h"
#include "frontend/read/metal-assembly.h"

enum { LARGEST_FILE = 256 << 20 };

static const char implicit_usings[] = "global using System;\n"
                                      "global using System.Collections.Generic;\n"
                                      "global using System.IO;\n"
                                      "global using System.Linq;\n"
                                      "global using System.Net.Http;\n"
                                      "global using System.Threading;\n"
                                      "global using System.Threading.Tasks;\n";

static const char symbols[] =
    "-define:TRACE;NET;NET10_0;NETCOREAPP;NET5_0_OR_GREATER;NET6_0_OR_GREATER;NET7_0_OR_GREATER;NET8_0_OR_GREATER;"
    "NET9_0_OR_GREATER;NET10_0_OR_GREATER;NETCOREAPP1_0_OR_GREATER;NETCOREAPP1_1_OR_GREATER;NETCOREAPP2_0_OR_GREATER;"
    "NETCOREAPP2_1_OR_GREATER;NETCOREAPP2_2_OR_GREATER;NETCOREAPP3_0_OR_GREATER;NETCOREAPP3_1_OR_GREATER";

typedef struct Job {
    Options *options;
    Diagnostics *diagnostics;
    Arena *arena;
    StringList arguments;
    Stamp stamp;
    const char *sdk, *commit;
} Job;

// The quotes keep a comma or a semicolon from parting the path.
static void add_path(Job *job, const char *flag, const char *path) {
    PUSH(job->arena, &job->arguments, arena_format(job->arena, "%s\"%s\"", flag, path));
}

static void list_assemblies(Arena *arena, const char *folder, StringList *paths) {
    StringList names = list_folder(arena, folder);
    FOR_EACH (name, &names)
        if (has_extension(name, ".dll")) PUSH(arena, paths, arena_format(arena, "%s/%s", folder, name));
}

static void add_assemblies(Job *job, const char *flag, const char *folder) {
    StringList paths = {0};
    list_assemblies(job->arena, folder, &paths);
    FOR_EACH (path, &paths) add_path(job, flag, path);
}

StringList referenced_assemblies(const Options *options, Stamp *stamp) {
    StringList paths = {0};
    FOR_EACH (given, &options->references) {
        const char *path = absolute_path(stamp->arena, given);
        stamp_add(stamp, is_folder(path) ? ON_ASSEMBLIES : ON_FILE, path);
        if (is_folder(path))
            list_assemblies(stamp->arena, path, &paths);
        else
            PUSH(stamp->arena, &paths, path);
    }
    return paths;
}

static void add_file(Job *job, const char *flag, const char *name, const void *bytes, size_t size) {
    const char *path = arena_format(job->arena, "%s/%s", job->options->cache, name);
    write_whole_file(path, &(Buffer){.bytes = (uint8_t *)bytes, .size = size}, job->diagnostics);
    add_path(job, flag, path);
}

static void print_attribute(Buffer *text, const char *name, const char *value) {
    buffer_format(text, "[assembly: System.Reflection.Assembly%sAttribute(@\"", name);
    for (; *value; value++) buffer_format(text, *value == '"' ? "\"\"" : "%c", *value);
    buffer_print(text, "\")]\n");
}

static void add_generated_source(Job *job) {
    Buffer text = {.arena = job->arena};
    buffer_print(&text, implicit_usings);
    buffer_print(&text, "[assembly: System.Runtime.Versioning.TargetFrameworkAttribute(\".NETCoreApp,Version=v10.0\", "
                        "FrameworkDisplayName = \".NET 10.0\")]\n");
    print_attribute(&text, "Company", job->options->name);
    print_attribute(&text, "Configuration", configuration_of(job->options));
    print_attribute(&text, "FileVersion", "1.0.0.0");
    print_attribute(&text, "InformationalVersion",
                    arena_format(job->arena, "1.0.0%s%s", *job->commit ? "+" : "", job->commit));
    print_attribute(&text, "Product", job->options->name);
    print_attribute(&text, "Title", job->options->name);
    print_attribute(&text, "Version", "1.0.0.0");
    add_file(job, "", "Generated.cs", text.bytes, text.size);
}

// The server keeps the compiler warm for the next edit, as it does for `dotnet build`.
static void compose_command(Job *job, const char *pack, bool is_for_debugging) {
    Arena *arena = job->arena;
    const char *compiler = arena_format(arena, "%s/Roslyn/bincore/csc.dll", job->sdk);
    stamp_add(&job->stamp, ON_FILE, compiler);
    add_arguments(arena, &job->arguments, compiler, "-shared", "-nologo", "-noconfig", "-nostdlib", "-utf8output",
                  "-unsafe", "-nullable:enable", "-warn:10", "-nowarn:1701,1702", "-deterministic", "-debug:portable",
                  "-features:FileBasedProgram", symbols, is_for_debugging ? "-define:DEBUG" : "-define:RELEASE",
                  is_for_debugging ? "-optimize-" : "-optimize+", NULL);
    add_assemblies(job, "-r:", arena_format(arena, "%s/ref/net10.0", pack));
    add_assemblies(job, "-analyzer:", arena_format(arena, "%s/analyzers/dotnet/cs", pack));
    StringList references = referenced_assemblies(job->options, &job->stamp);
    FOR_EACH (path, &references) add_path(job, "-r:", path);
    add_file(job, "-r:", METAL_ASSEMBLY_NAME ".dll", embedded_metal_assembly,
             (size_t)(embedded_metal_assembly_end - embedded_metal_assembly));
    add_generated_source(job);
    add_path(job, "-out:", job->options->assembly);
    add_path(job, "", absolute_path(arena, job->options->input));
}

bool lacks_main(const Buffer *messages) { return strstr(buffer_text(messages), "CS5001"); }

static void run_compiler(Job *job) {
    const char *input = job->options->input;
    Buffer messages = {.arena = job->arena};
    bool is_compiled = run_dotnet(job->options, ".", &job->arguments, &messages, job->diagnostics);
    if (!is_compiled && lacks_main(&messages)) {
        messages = (Buffer){.arena = job->arena};
        PUSH(job->arena, &job->arguments, "-target:library");
        is_compiled = run_dotnet(job->options, ".", &job->arguments, &messages, job->diagnostics);
    }
    fputs(buffer_text(&messages), stderr);
    if (!is_compiled) report_error(job->diagnostics, "%s: the C# compiler failed", input);
}

// Dropping what is not ASCII at the start of a line, and each NUL, lets a byte order mark and UTF-16 through.
StringList read_directives(const char *path, Diagnostics *diagnostics) {
    Buffer bytes = {.arena = diagnostics->arena};
    if (check_regular_file(path, LARGEST_FILE, diagnostics)) read_whole_file(path, &bytes, diagnostics);
    size_t size = 0;
    for (size_t i = 0; i < bytes.size; i++)
        if (bytes.bytes[i]) bytes.bytes[size++] = bytes.bytes[i];
    if (size < bytes.size) bytes.bytes[size] = '\0';
    StringList directives = {0};
    for (char *line, *rest = (char *)bytes.bytes; (line = strsep(&rest, "\r\n"));) {
        while (*line && ((uint8_t)*line <= ' ' || (uint8_t)*line > '~')) line++;
        if (strncmp(line, "#:", 2) == 0) PUSH(diagnostics->arena, &directives, line + 2 + strspn(line + 2, " \t"));
    }
    return directives;
}

// Most .editorconfig files are only about white space. The compiler's own keys have one of these words.
static bool has_settings(Arena *arena, const char *path) {
    if (access(path, F_OK) != 0) return false;
    Diagnostics unread = {.arena = arena};
    Buffer text = {.arena = arena};
    if (strcmp(basename(path), ".editorconfig") != 0 || !check_regular_file(path, LARGEST_FILE, &unread) ||
        !read_whole_file(path, &text, &unread))
        return true;
    const char *words = buffer_text(&text);
    return strlen(words) < text.size || strcasestr(words, "dotnet_") || strcasestr(words, "build_") ||
           strcasestr(words, "generated_code");
}

static bool has_settings_around(Job *job, const char *source, const char *folder) {
    Arena *arena = job->arena;
    StringList paths = settings_around(arena, folder);
    PUSH(arena, &paths, arena_format(arena, "%s/runtimeconfig.template.json", folder));
    PUSH(arena, &paths, arena_format(arena, "%s.csproj.user", source));
    PUSH(arena, &paths, user_extensions_folder(arena));
    FOR_EACH (path, &paths) {
        stamp_add(&job->stamp, ON_FILE, path);
        if (has_settings(arena, path)) return true;
    }
    job->commit = stamp_add_commit(&job->stamp, folder);
    return !job->commit;
}

static bool has_settings_in_environment(Job *job) {
    VariableNames variables = {.list = {.arena = job->arena}};
    add_variables_of_sdk(&variables, job->sdk);
    stamp_add(&job->stamp, ON_VARIABLES, buffer_text(&variables.list));
    return variables_named(job->arena, buffer_text(&variables.list)).count > 0;
}

// Returns false if the file needs MSBuild.
static bool compile_anew(Job *job, const char *source, const char *folder, bool is_for_debugging) {
    Arena *arena = job->arena;
    if (has_settings_around(job, source, folder)) return false;
    stamp_add(&job->stamp, ON_SDKS, "");
    stamp_add(&job->stamp, ON_FILE, source);
    const char *root = find_dotnet_root(arena);
    job->sdk = root ? newest_version_in(arena, arena_format(arena, "%s/sdk", root)) : NULL;
    const char *pack =
        job->sdk ? newest_version_in(arena, arena_format(arena, "%s/packs/Microsoft.NETCore.App.Ref", root)) : NULL;
    if (!pack) {
        report_error(job->diagnostics, "%s: it needs the .NET 10 SDK, which 'dotnet --list-sdks' does not show",
                     job->options->input);
        return true;
    }
    if (has_settings_in_environment(job)) return false;
    compose_command(job, pack, is_for_debugging);
    if (!job->diagnostics->error) run_compiler(job);
    stamp_add(&job->stamp, ON_RESULT, job->options->assembly);
    stamp_write(&job->stamp, job->diagnostics);
    return true;
}

bool compile_plain_source_file(Options *options, Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    bool is_for_debugging = strcmp(configuration_of(options), "Debug") == 0;
    if (!is_for_debugging && strcmp(configuration_of(options), "Release") != 0) return false;
    if (!open_cache(options, diagnostics)) return true;
    const char *source = absolute_path(arena, options->input);
    const char *folder = parent_of(arena, source);
    const char *home = arena_format(arena, "%s/%s", options->cache, configuration_of(options));
    options->assembly = arena_format(arena, "%s/%s.dll", home, options->name);
    Buffer settings = {.arena = arena};
    FOR_EACH (path, &options->references) buffer_format(&settings, "%s\n", absolute_path(arena, path));
    Job job = {options, diagnostics, arena,
               .stamp = stamp_new(arena, arena_format(arena, "%s/stamp", home), buffer_text(&settings))};
    if (stamp_check(&job.stamp) != STAMP_HOLDS && make_folder(home, diagnostics)) {
        stamp_start(&job.stamp);
        if (!compile_anew(&job, source, folder, is_for_debugging)) return false;
    }
    options->is_from_source = true;
    PUSH(arena, &options->sources, options->input);
    PUSH(arena, &options->switches, (Switch){"EntryPointFilePath", source});
    PUSH(arena, &options->switches, (Switch){"EntryPointFileDirectoryPath", folder});
    return true;
}
