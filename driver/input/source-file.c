#include "driver/input/source-file.h"

#include <stdio.h>
#include <string.h>

#include "driver/files.h"
#include "driver/input/cache.h"
#include "driver/input/process.h"
#include "driver/input/stamp.h"
#include "frontend/metal-assembly.h"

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
} Job;

// The lines of the listing are like: VERSION [FOLDER]
static const char *find_sdk(Job *job) {
    Buffer listing = {.arena = job->arena};
    StringList arguments = {0};
    PUSH(job->arena, &arguments, "--list-sdks");
    run_dotnet(job->options, &arguments, &listing, job->diagnostics);
    const char *newest = NULL;
    for (char *line, *rest = (char *)listing.bytes; (line = strsep(&rest, "\n"));) {
        char version[64];
        char folder[4096];
        if (sscanf(line, "10.%63s [%4095[^\n]", version, folder) == 2)
            newest = arena_format(job->arena, "%.*s/10.%s", (int)strlen(folder) - 1, folder, version);
    }
    return newest;
}

static const char *find_reference_pack(Arena *arena, const char *sdk) {
    const char *packs = arena_format(arena, "%s/../../packs/Microsoft.NETCore.App.Ref", sdk);
    const char *newest = NULL;
    StringList versions = list_folder(arena, packs);
    FOR_EACH (version, &versions)
        if (strncmp(version, "10.", 3) == 0) newest = arena_format(arena, "%s/%s", packs, version);
    return newest;
}

// The quotes keep a comma or a semicolon from parting the path.
static void add_path(Job *job, const char *flag, const char *path) {
    PUSH(job->arena, &job->arguments, arena_format(job->arena, "%s\"%s\"", flag, path));
}

static void add_assemblies(Job *job, const char *flag, const char *folder) {
    StringList names = list_folder(job->arena, folder);
    FOR_EACH (name, &names)
        if (has_extension(name, ".dll")) add_path(job, flag, arena_format(job->arena, "%s/%s", folder, name));
}

static void add_references(Job *job) {
    FOR_EACH (given, &job->options->references) {
        const char *path = absolute_path(job->arena, given);
        stamp_add(&job->stamp, is_folder(path) ? ON_ASSEMBLIES : ON_FILE, path);
        if (is_folder(path))
            add_assemblies(job, "-r:", path);
        else
            add_path(job, "-r:", path);
    }
}

static void add_file(Job *job, const char *flag, const char *name, const void *bytes, size_t size) {
    const char *path = arena_format(job->arena, "%s/%s", job->options->cache, name);
    write_report(path, &(Buffer){.bytes = (uint8_t *)bytes, .size = size}, job->diagnostics);
    add_path(job, flag, path);
}

// The server keeps the compiler warm for the next edit, as it does for `dotnet build`.
static void compose_command(Job *job, bool is_for_debugging) {
    Arena *arena = job->arena;
    const char *sdk = find_sdk(job);
    const char *pack = sdk ? find_reference_pack(arena, sdk) : NULL;
    if (!pack) {
        report_error(job->diagnostics, "%s: it needs the .NET 10 SDK, which 'dotnet --list-sdks' does not show",
                     job->options->input);
        return;
    }
    const char *compiler = arena_format(arena, "%s/Roslyn/bincore/csc.dll", sdk);
    stamp_add(&job->stamp, ON_FILE, compiler);
    add_arguments(arena, &job->arguments, compiler, "-shared", "-nologo", "-noconfig", "-nostdlib", "-utf8output",
                  "-unsafe", "-nullable:enable", "-warn:10", "-nowarn:1701,1702", "-deterministic", "-debug:portable",
                  "-features:FileBasedProgram", symbols, is_for_debugging ? "-define:DEBUG" : "-define:RELEASE",
                  is_for_debugging ? "-optimize-" : "-optimize+", NULL);
    add_assemblies(job, "-r:", arena_format(arena, "%s/ref/net10.0", pack));
    add_assemblies(job, "-analyzer:", arena_format(arena, "%s/analyzers/dotnet/cs", pack));
    add_references(job);
    add_file(job, "-r:", METAL_ASSEMBLY_NAME ".dll", embedded_metal_assembly,
             (size_t)(embedded_metal_assembly_end - embedded_metal_assembly));
    add_file(job, "", "ImplicitUsings.cs", implicit_usings, strlen(implicit_usings));
    add_path(job, "-out:", job->options->assembly);
    add_path(job, "", absolute_path(arena, job->options->input));
}

// A file with no Main is a library, which `pencil ir` can show and --emit can export.
static void run_compiler(Job *job) {
    const char *input = job->options->input;
    Buffer messages = {.arena = job->arena};
    bool is_compiled = run_dotnet(job->options, &job->arguments, &messages, job->diagnostics);
    if (!is_compiled && strstr(buffer_text(&messages), "CS5001")) {
        messages = (Buffer){.arena = job->arena};
        PUSH(job->arena, &job->arguments, "-target:library");
        is_compiled = run_dotnet(job->options, &job->arguments, &messages, job->diagnostics);
    }
    fputs(buffer_text(&messages), stderr);
    if (!is_compiled) report_error(job->diagnostics, "%s: the C# compiler failed", input);
}

bool has_directives(const char *path, Diagnostics *diagnostics) {
    Buffer bytes = {.arena = diagnostics->arena};
    if (check_regular_file(path, LARGEST_FILE, diagnostics)) read_whole_file(path, &bytes, diagnostics);
    bool starts_line = true;
    bool follows_hash = false;
    for (size_t i = 0; i < bytes.size; i++) {
        uint8_t byte = bytes.bytes[i];
        if (!byte || byte > '~') continue; // So a byte order mark and UTF-16 make no difference.
        if (follows_hash && byte == ':') return true;
        follows_hash = starts_line && byte == '#';
        starts_line = byte == '\n' || (starts_line && byte <= ' ');
    }
    return false;
}

void compile_source_file(Options *options, Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    if (!check_regular_file(options->input, LARGEST_FILE, diagnostics) || !open_cache(options, diagnostics)) return;
    bool is_for_debugging = strcasecmp(configuration_of(options), "Debug") == 0;
    const char *folder = arena_format(arena, "%s/%s", options->cache, is_for_debugging ? "Debug" : "Release");
    options->assembly = arena_format(arena, "%s/%s.dll", folder, options->name);
    PUSH(arena, &options->sources, options->input);
    Buffer settings = {.arena = arena};
    FOR_EACH (path, &options->references) buffer_format(&settings, "%s\n", absolute_path(arena, path));
    Job job = {options, diagnostics, arena,
               .stamp = stamp_new(arena, arena_format(arena, "%s/stamp", folder), buffer_text(&settings))};
    if (stamp_holds(&job.stamp) || !make_folder(folder, diagnostics)) return;
    compose_command(&job, is_for_debugging);
    if (!diagnostics->error) run_compiler(&job);
    stamp_add(&job.stamp, ON_FILE, absolute_path(arena, options->input));
    stamp_add(&job.stamp, ON_RESULT, options->assembly);
    stamp_write(&job.stamp, diagnostics);
}
