#include "driver/input/project.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "driver/files.h"
#include "driver/input/cache.h"
#include "driver/input/notes.h"
#include "driver/input/process.h"
#include "driver/input/target-frameworks.h"
#include "frontend/metal-assembly.h"

extern const uint8_t embedded_notes_targets[], embedded_notes_targets_end[];

typedef struct Build {
    Options *options;
    Diagnostics *diagnostics;
    Arena *arena;
    const char *project, *notes_folder;
    StringList properties; // As arguments of MSBuild.
    Stamp stamp;
    ProjectFiles files;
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

// MSBuild would split or expand these characters.
static void add_property(Build *build, const char *name, const char *value) {
    Buffer text = {.arena = build->arena};
    buffer_format(&text, "-p:%s=", name);
    for (; *value; value++) buffer_format(&text, strchr("%;,$@'\"*?", *value) ? "%%%02X" : "%c", *value);
    PUSH(build->arena, &build->properties, buffer_text(&text));
}

// A newer time on the file would make MSBuild compile again.
static const char *provide_file(Build *build, const char *name, const uint8_t *start, const uint8_t *end) {
    const char *path = arena_format(build->arena, "%s/%s", build->options->cache, name);
    Buffer wanted = {.bytes = (uint8_t *)start, .size = (size_t)(end - start)};
    update_file(path, &wanted, 0666, build->diagnostics);
    return path;
}

// The user's come last, and so win.
static void choose_properties(Build *build) {
    static const char *const targets[] = {"linux", "multiboot", "uefi"};
    const Options *options = build->options;
    provide_file(build, METAL_ASSEMBLY_NAME ".dll", embedded_metal_assembly, embedded_metal_assembly_end);
    add_property(build, "CustomAfterDirectoryBuildTargets",
                 provide_file(build, "Pencil.Notes.targets", embedded_notes_targets, embedded_notes_targets_end));
    add_property(build, "PencilNotesFolder", build->notes_folder);
    add_property(build, "Configuration", configuration_of(options));
    if (options->has_platform) add_property(build, "PencilTarget", targets[options->platform]);
    if (!is_project_file(build->project)) { // A lone file would fetch NativeAOT, and take on its limits.
        add_property(build, "PublishAot", "false");
        add_property(build, "AllowUnsafeBlocks", "true");
    }
    FOR_EACH (property, &options->properties)
        PUSH(build->arena, &build->properties, arena_format(build->arena, "-p:%s", property));
}

static bool run_msbuild(Build *build, StringList arguments, Buffer *output) {
    FOR_EACH (property, &build->properties) PUSH(build->arena, &arguments, property);
    return run_dotnet(build->options, &arguments, output, build->diagnostics);
}

// Of several target frameworks, only the one that suits pencil best is built.
static void choose_framework(Build *build) {
    FOR_EACH (property, &build->properties)
        if (strcasestr(property, "TargetFramework=")) return;
    if (!place_of_property(&build->files, "TargetFrameworks")) return;
    StringList arguments = {0};
    add_arguments(build->arena, &arguments, "msbuild", build->project, "-getProperty:TargetFrameworks", NULL);
    Buffer answer = {.arena = build->arena};
    if (!run_msbuild(build, arguments, &answer)) return; // The build will say why.
    const char *best = "";
    for (char *name, *rest = (char *)answer.bytes; (name = strsep(&rest, "; \t\r\n"));)
        if (framework_rank(name) > framework_rank(best)) best = name;
    if (*best) add_arguments(build->arena, &build->properties, "--framework", best, NULL);
}

static bool run_build(Build *build) {
    remove_folder(build->notes_folder);
    read_project_files(&build->files, build->project, build->diagnostics);
    if (build->diagnostics->error || !make_folder(build->notes_folder, build->diagnostics)) return false;
    choose_framework(build);
    StringList arguments = {0};
    // Asked for a property, the SDK prints each warning and error once, and then only the value. This one is empty.
    add_arguments(build->arena, &arguments, "build", build->project, "-target:Build", "-getProperty:_PencilNothing",
                  NULL);
    Buffer messages = {.arena = build->arena};
    bool is_built = run_msbuild(build, arguments, &messages);
    for (char *line, *rest = (char *)messages.bytes; (line = strsep(&rest, "\n"));)
        if (*line) fprintf(stderr, "%s\n", line);
    if (!is_built) report_error(build->diagnostics, "%s: 'dotnet build' failed", build->options->input);
    return is_built;
}

static void depend_on_project(Build *build, const Notes *notes) {
    Arena *arena = build->arena;
    const char *project = note_value(arena, notes, "Project");
    if (access(project, F_OK) == 0) { // That of a lone file exists only in the SDK's memory.
        read_project_files(&build->files, project, &(Diagnostics){.arena = arena});
        stamp_add(&build->stamp, ON_TREE, folder_of(arena, project));
    }
    const char *intermediate = note_value(arena, notes, "Intermediate");
    StringList sources = note_values(arena, notes, "Source");
    FOR_EACH (path, &sources) {
        if (strncmp(path, intermediate, strlen(intermediate)) == 0) continue;
        stamp_add(&build->stamp, ON_FILE, path);
        PUSH(arena, &build->options->sources, path);
    }
    StringList references = note_values(arena, notes, "Reference");
    FOR_EACH (path, &references) stamp_add(&build->stamp, ON_RESULT, path);
    stamp_add(&build->stamp, ON_ASSEMBLIES, folder_of(arena, note_value(arena, notes, "Assembly")));
}

// Returns those of the project itself. The others are of the projects that it references.
static Notes read_all_notes(Build *build) {
    Arena *arena = build->arena;
    Notes own = {0};
    StringList names = list_folder(arena, build->notes_folder);
    FOR_EACH (name, &names) {
        const char *path = arena_format(arena, "%s/%s", build->notes_folder, name);
        Notes notes = read_notes(path, build->diagnostics);
        stamp_add(&build->stamp, ON_RESULT, path);
        depend_on_project(build, &notes);
        const char *project = note_value(arena, &notes, "Project");
        if (is_same_file(project, build->project, arena) || access(project, F_OK) != 0) own = notes;
    }
    FOR_EACH (path, &build->files.paths) PUSH(arena, &build->options->sources, path);
    return own;
}

void build_project(Options *options, Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    if (!check_regular_file(options->input, SIZE_MAX, diagnostics) || !open_cache(options, diagnostics)) return;
    Build build = {options,
                   diagnostics,
                   arena,
                   .project = absolute_path(arena, options->input),
                   .notes_folder = arena_format(arena, "%s/notes", options->cache),
                   .files = {.stamp = &build.stamp}};
    choose_properties(&build);
    Buffer settings = {.arena = arena};
    FOR_EACH (property, &build.properties) buffer_format(&settings, "%s\n", property);
    build.stamp = stamp_new(arena, arena_format(arena, "%s/project.stamp", options->cache), buffer_text(&settings));
    bool is_current = stamp_holds(&build.stamp);
    if (!is_current && !run_build(&build)) return;
    Notes notes = read_all_notes(&build);
    if (!notes.count) {
        report_error(diagnostics, "%s: its build makes no assembly", options->input);
        return;
    }
    if (!is_current && !build.files.is_unpredictable) stamp_write(&build.stamp, diagnostics);
    options->assembly = note_value(arena, &notes, "Assembly");
    options->name = stem_of(arena, options->assembly);
    apply_notes(options, &notes, &build.files, diagnostics);
}
