#include "driver/input/project.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/input/build-notes.h"
#include "driver/input/cache.h"
#include "driver/input/project-files.h"
#include "driver/input/project-stamp.h"
#include "driver/input/run-sdk.h"
#include "driver/input/source-file.h"
#include "driver/input/target-frameworks.h"
#include "driver/support/files.h"
#include "frontend/read/framework.h"
#include "frontend/read/metal-assembly.h"

extern const uint8_t embedded_notes_targets[], embedded_notes_targets_end[];

typedef struct Build {
    Options *options;
    Diagnostics *diagnostics;
    Arena *arena;
    const char *project, *notes_folder;
    StringList properties; // As arguments of MSBuild.
    Stamp stamp;
    VariableNames variables;
    ProjectFiles files;
    Buffer messages;
} Build;

bool is_project_file(const char *path) {
    return has_extension(path, ".csproj") || has_extension(path, ".fsproj") || has_extension(path, ".vbproj");
}

const char *find_project(const char *folder, Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    const char *prefix = !strcmp(folder, ".") ? "" : arena_format(arena, "%s%s", folder, *basename(folder) ? "/" : "");
    StringList names = list_folder(arena, folder);
    StringList projects = {0};
    const char *source = NULL;
    FOR_EACH (name, &names) {
        const char *path = arena_format(arena, "%s%s", prefix, name);
        if (is_project_file(name)) PUSH(arena, &projects, path);
        if (!source && has_extension(name, ".cs")) source = path;
    }
    const char *subject = *prefix ? arena_format(arena, "%s: it", folder) : "the current folder";
    if (projects.count == 1) return projects.items[0];
    if (projects.count)
        report_error(diagnostics, "%s has several projects. Name one, such as %s", subject, projects.items[0]);
    else
        report_error(diagnostics, "%s has no .csproj, .fsproj or .vbproj. Name a project, an assembly or %s%s", subject,
                     source ? "a C# file, such as " : "a C# file", source ? source : "");
    return NULL;
}

// MSBuild would split or expand punctuation.
static void print_escaped(Buffer *text, const char *value) {
    for (; *value; value++) buffer_format(text, strchr("%;,$@'\"*?<>&", *value) ? "%%%02X" : "%c", *value);
}

static void add_property(Build *build, const char *name, const char *value) {
    Buffer text = {.arena = build->arena};
    buffer_format(&text, "-p:%s=", name);
    print_escaped(&text, value);
    PUSH(build->arena, &build->properties, buffer_text(&text));
}

// A newer time on the file would make MSBuild compile again.
static const char *provide_file(Build *build, const char *name, const uint8_t *start, const uint8_t *end) {
    const char *path = arena_format(build->arena, "%s/%s", build->options->cache, name);
    Buffer wanted = {.bytes = (uint8_t *)start, .size = (size_t)(end - start)};
    update_file(path, &wanted, 0666, build->diagnostics);
    stamp_add(&build->stamp, ON_RESULT, path);
    return path;
}

static void provide_references(Build *build) {
    Buffer text = {.arena = build->arena};
    buffer_print(&text, "<Project><ItemGroup>\n");
    StringList paths = referenced_assemblies(build->options, &build->stamp);
    FOR_EACH (path, &paths) {
        buffer_print(&text, "<Reference Private=\"false\" Include=\"");
        print_escaped(&text, path);
        buffer_print(&text, "\" />\n");
    }
    buffer_print(&text, "</ItemGroup></Project>\n");
    provide_file(build, "References.targets", text.bytes, text.bytes + text.size);
}

// MSBuild imports the file that any of these properties names. A property from the command line hides the project's
// value, so this takes one that the project leaves alone.
static void import_notes_targets(Build *build) {
    static const char *const hooks[] = {"CustomAfterDirectoryBuildTargets", "CustomAfterMicrosoftCommonTargets",
                                        "CustomBeforeDirectoryBuildTargets"};
    size_t chosen = 0;
    while (chosen + 1 < COUNT_OF(hooks) && (place_of_property(&build->files, hooks[chosen]) || getenv(hooks[chosen])))
        chosen++;
    provide_file(build, METAL_ASSEMBLY_NAME ".dll", embedded_metal_assembly, embedded_metal_assembly_end);
    add_property(build, hooks[chosen],
                 provide_file(build, "Pencil.Notes.targets", embedded_notes_targets, embedded_notes_targets_end));
    add_property(build, "PencilNotesFolder", build->notes_folder);
    add_property(build, "PencilContent", build->options->command == COMMAND_BUILD ? "All" : "Quick");
}

// The user's properties come last, and so win.
static void choose_properties(Build *build) {
    const Options *options = build->options;
    add_property(build, "Configuration", configuration_of(options));
    if (options->has_platform) add_property(build, "PencilTarget", platform_name(options->platform));
    if (options->runtime_identifier) {
        add_property(build, "RuntimeIdentifier", options->runtime_identifier);
        // Or the SDK would fetch a runtime, and a launcher for musl, which pencil has no use for.
        add_property(build, "SelfContained", "false");
        if (options->is_static) add_property(build, "UseAppHost", "false");
    }
    if (!is_project_file(build->project)) { // A single file would fetch NativeAOT, and take on its limits.
        add_property(build, "PublishAot", "false");
        add_property(build, "AllowUnsafeBlocks", "true");
    }
    FOR_EACH (property, &options->properties)
        PUSH(build->arena, &build->properties, arena_format(build->arena, "-p:%s", property));
}

// `dotnet` takes global.json from the folder that it starts in.
static bool run_msbuild(Build *build, StringList arguments) {
    FOR_EACH (property, &build->properties) PUSH(build->arena, &arguments, property);
    build->messages = (Buffer){.arena = build->arena};
    return run_dotnet(build->options, folder_of(build->arena, build->project), &arguments, &build->messages,
                      build->diagnostics);
}

// Of several target frameworks, only the one that suits pencil best is built.
static void choose_framework(Build *build) {
    FOR_EACH (property, &build->properties)
        if (strcasestr(property, "TargetFramework=")) return;
    if (!is_project_file(build->project) || !place_of_property(&build->files, "TargetFrameworks")) return;
    StringList arguments = {0};
    add_arguments(build->arena, &arguments, "msbuild", build->project, "-getProperty:TargetFrameworks", NULL);
    if (!run_msbuild(build, arguments)) return; // The build will say why.
    const char *best = "";
    for (char *name, *rest = (char *)build->messages.bytes; (name = strsep(&rest, "; \t\r\n"));)
        if (framework_rank(name) > framework_rank(best)) best = name;
    if (*best) add_arguments(build->arena, &build->properties, "--framework", best, NULL);
}

static bool run_target(Build *build, const char *target) {
    StringList arguments = {0};
    // Asked for a property, the SDK prints each warning and error once, and then only the value. This one is empty.
    add_arguments(build->arena, &arguments, "build", build->project, target, "-getProperty:_PencilNothing", NULL);
    return run_msbuild(build, arguments);
}

// MSBuild goes by the times of files, and by only a few properties. After another change it has to start afresh, and
// to do so each time until it has succeeded.
static bool run_build(Build *build, bool starts_afresh) {
    read_project_files(&build->files, build->project, build->diagnostics);
    if (!find_dotnet_root(build->arena))
        report_error(build->diagnostics, "%s: it needs the .NET 10 SDK, but there is no 'dotnet' on PATH",
                     build->options->input);
    if (build->diagnostics->error) return false;
    if (starts_afresh) stamp_invalidate(&build->stamp, build->diagnostics);
    remove_folder(build->notes_folder);
    if (build->diagnostics->error || !make_folder(build->notes_folder, build->diagnostics)) return false;
    import_notes_targets(build);
    bool is_single_file = !is_project_file(build->project);
    if (is_single_file) provide_references(build);
    choose_framework(build);
    const char *target = starts_afresh ? "-target:Rebuild" : "-target:Build";
    bool is_built = run_target(build, target);
    if (!is_built && is_single_file && lacks_main(&build->messages)) {
        add_property(build, "OutputType", "Library");
        is_built = run_target(build, target);
    }
    for (char *line, *rest = (char *)build->messages.bytes; (line = strsep(&rest, "\n"));)
        if (*line) fprintf(stderr, "%s\n", line);
    if (!is_built) report_error(build->diagnostics, "%s: 'dotnet build' failed", build->options->input);
    return is_built;
}

// The notes of the project itself come first. The others are of the projects that it references.
static NotesList read_all_notes(Build *build) {
    Arena *arena = build->arena;
    NotesList all = {0};
    PUSH(arena, &all, (Notes){0});
    StringList names = list_folder(arena, build->notes_folder);
    FOR_EACH (name, &names) {
        const char *path = arena_format(arena, "%s/%s", build->notes_folder, name);
        Notes notes = read_notes(path, build->diagnostics);
        stamp_add(&build->stamp, ON_RESULT, path);
        const char *project = note_value(arena, &notes, "Project");
        if (!all.items[0].count && (is_same_file(project, build->project, arena) || access(project, F_OK) != 0))
            all.items[0] = notes;
        else
            PUSH(arena, &all, notes);
    }
    return all;
}

// A package or a project shows in the notes. Other directives bring in files by rules that change with the SDK.
static void read_directive(Build *build, const char *directive, StringList *properties) {
    const char *rest = directive + strcspn(directive, " \t");
    const char *kind = arena_format(build->arena, "%.*s", (int)(rest - directive), directive);
    if (strcmp(kind, "property") == 0)
        PUSH(build->arena, properties, rest + strspn(rest, " \t"));
    else if (strcmp(kind, "sdk") == 0) // One with a version, or another name, comes from a package.
        build->stamp.is_partial |= !strstr(rest, " Microsoft.NET.Sdk") || strpbrk(rest, "@$");
    else if ((strcmp(kind, "package") != 0 && strcmp(kind, "project") != 0) || strchr(rest, '$'))
        build->stamp.is_partial = true;
}

static void record_build(Build *build, const NotesList *projects, const StringList *directives) {
    StringList properties = {0};
    FOR_EACH (directive, directives) read_directive(build, directive, &properties);
    FOR_EACH (flag, &build->options->properties) // One may set several, as in A=1;B=2.
        for (char *setting, *rest = arena_format(build->arena, "%s", flag); (setting = strsep(&rest, ";,"));)
            PUSH(build->arena, &properties, setting);
    stamp_add(&build->stamp, ON_NOTHING, absolute_path(build->arena, cache_root(build->arena)));
    stamp_add(&build->stamp, ON_RESULT, build->notes_folder);
    stamp_add_projects(&build->stamp, projects, &properties);
    stamp_write(&build->stamp, build->diagnostics);
}

// A new source shows in the time of its folder.
static void list_sources(Build *build) {
    FOR_EACH (entry, &build->stamp.entries)
        if ((entry->dependence == ON_FILE && *entry->state && !is_folder(entry->name) &&
             access(entry->name, F_OK) == 0) ||
            entry->dependence == ON_FOLDER)
            PUSH(build->arena, &build->options->sources, entry->name);
}

// Each configuration has outputs of its own, so going from one to another changes nothing.
static const char *state_path(const Options *options, Arena *arena, const char *extension) {
    const char *name = configuration_of(options);
    return arena_format(arena, "%s/project-%lx%s", options->cache, hash_bytes(name, strlen(name)), extension);
}

static const char *describe_build(const Build *build) {
    Buffer settings = {.arena = build->arena};
    FOR_EACH (property, &build->properties) buffer_format(&settings, "%s\n", property);
    if (!is_project_file(build->project))
        FOR_EACH (path, &build->options->references)
            buffer_format(&settings, "-r %s\n", absolute_path(build->arena, path));
    return buffer_text(&settings);
}

// To pack a web project's assets takes long, so only `pencil build` has that done.
static Verdict check_build(Build *build) {
    Stamp unchecked = build->stamp;
    Verdict verdict = stamp_check(&build->stamp);
    if (verdict != STAMP_HOLDS || build->options->command != COMMAND_BUILD) return verdict;
    NotesList projects = read_all_notes(build);
    if (!*note_value(build->arena, &projects.items[0], "LacksWebAssets")) return STAMP_HOLDS;
    build->stamp = unchecked;
    return STAMP_IS_OLD;
}

static void take_content(const Build *build, const Notes *notes) {
    Arena *arena = build->arena;
    StringList sources = note_values(arena, notes, "ContentSource");
    StringList names = note_values(arena, notes, "ContentName");
    for (uint32_t i = 0; i < sources.count && i < names.count; i++)
        PUSH(arena, &build->options->content_files, (ContentFile){sources.items[i], names.items[i]});
    if (*note_value(arena, notes, "TakesContent")) build->options->content_root = folder_of(arena, build->project);
}

void build_project(Options *options, const StringList *directives, Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    if (!check_regular_file(options->input, SIZE_MAX, diagnostics) || !open_cache(options, diagnostics)) return;
    Build build = {options,
                   diagnostics,
                   arena,
                   .project = absolute_path(arena, options->input),
                   .notes_folder = state_path(options, arena, ""),
                   .variables = {.list = {.arena = arena}},
                   .files = {.stamp = &build.stamp, .variables = &build.variables}};
    choose_properties(&build);
    build.stamp = stamp_new(arena, state_path(options, arena, ".stamp"), describe_build(&build));
    Verdict verdict = check_build(&build);
    if (verdict != STAMP_HOLDS) {
        stamp_start(&build.stamp);
        stamp_add(&build.stamp, ON_SDKS, "");
        stamp_add(&build.stamp, ON_FILE, build.project);
        if (!run_build(&build, verdict == STAMP_NEEDS_CLEAN_BUILD)) return;
    }
    NotesList projects = read_all_notes(&build);
    if (!projects.items[0].count) {
        report_error(diagnostics, "%s: its build makes no assembly", options->input);
        return;
    }
    if (verdict != STAMP_HOLDS) record_build(&build, &projects, directives);
    list_sources(&build);
    options->assembly = note_value(arena, &projects.items[0], "Assembly");
    options->name = stem_of(arena, options->assembly);
    options->is_from_source = true;
    options->run_arguments = note_value(arena, &projects.items[0], "RunArguments");
    options->run_folder = note_value(arena, &projects.items[0], "RunFolder");
    take_content(&build, &projects.items[0]);
    apply_notes(options, &projects.items[0], diagnostics);
}

void take_msbuild_notes(Options *options, Diagnostics *diagnostics) {
    Notes notes = read_notes(options->msbuild_notes, diagnostics);
    options->project = note_value(diagnostics->arena, &notes, "Project");
    apply_notes(options, &notes, diagnostics);
}

void ignore_own_outputs(const Options *options, const StringList *paths, Diagnostics *diagnostics) {
    if (options->cache && paths->count)
        stamp_ignore_files(state_path(options, diagnostics->arena, ".stamp"), paths, diagnostics);
}
