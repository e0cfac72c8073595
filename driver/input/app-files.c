#include "driver/input/app-files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/input/settings-json.h"
#include "driver/support/files.h"
#include "driver/support/json.h"
#include "frontend/read/framework.h"

#define CORE_FRAMEWORK "Microsoft.NETCore.App"

// Null if there is no such file, or after an error.
static json_t *read_beside(Options *options, const char *extension, Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    const char *path = arena_format(arena, "%.*s%s%s", (int)(basename(options->assembly) - options->assembly),
                                    options->assembly, stem_of(arena, options->assembly), extension);
    json_t *root = read_json(path, diagnostics);
    if (!root) return NULL;
    PUSH(arena, &options->sources, path);
    options->has_app_folder = true;
    return root;
}

static bool is_given(const Options *options, const char *framework) {
    FOR_EACH (path, &options->references)
        if (strcasestr(path, framework)) return true;
    return false;
}

static const char *core_framework(const Options *options, Arena *arena) {
    return options->framework ? options->framework : find_framework(arena);
}

// A file such as Microsoft.AspNetCore.App/10.0.1/Microsoft.AspNetCore.App.deps.json. Null if there is none.
static json_t *read_framework_file(const char *folder, const char *name, const char *extension,
                                   Diagnostics *diagnostics) {
    return read_json(arena_format(diagnostics->arena, "%s/%s%s", folder, name, extension), diagnostics);
}

static void add_frameworks(Options *options, const json_t *settings, Diagnostics *diagnostics);

static void add_framework(Options *options, const char *name, const char *version, bool is_optional,
                          Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    if (!*name) return;
    if (!strncasecmp(name, "Microsoft.", strlen("Microsoft.")) && strtol(version, NULL, 10) > FRAMEWORK_VERSION)
        report_error(diagnostics, "%s: it needs .NET %s, and pencil compiles for .NET %d", options->input, version,
                     FRAMEWORK_VERSION);
    if (strcasecmp(name, CORE_FRAMEWORK) == 0) return;
    const char *core = core_framework(options, arena);
    if (!core) return; // The front end reports that.
    const char *folder = find_upper_framework(arena, core, name, version);
    if (!folder && !is_optional && !is_given(options, name))
        report_error(diagnostics,
                     "%s: it needs the framework %s %s, which is not installed beside %s. Install it, or give its "
                     "folder with -r",
                     options->input, name, version, core);
    if (!folder) return;
    FOR_EACH (known, &options->upper_frameworks)
        if (strcmp(known, folder) == 0) return;
    PUSH(arena, &options->upper_frameworks, folder);
    json_t *root = read_framework_file(folder, name, ".runtimeconfig.json", diagnostics);
    add_frameworks(options, json_object_get(root, "runtimeOptions"), diagnostics);
    json_decref(root);
}

static void add_frameworks(Options *options, const json_t *settings, Diagnostics *diagnostics) {
    const json_t *value = json_object_get(settings, "framework");
    add_framework(options, text_at(value, "name"), text_at(value, "version"), false, diagnostics);
    size_t index;
    json_array_foreach (json_object_get(settings, "frameworks"), index, value)
        add_framework(options, text_at(value, "name"), text_at(value, "version"), false, diagnostics);
    // A self-contained application has these in its folder, so it can do without the installed ones.
    json_array_foreach (json_object_get(settings, "includedFrameworks"), index, value)
        add_framework(options, text_at(value, "name"), text_at(value, "version"), true, diagnostics);
}

// The host hands every value to the program as text.
static const char *value_text(Arena *arena, json_t *value) {
    if (json_is_string(value)) return arena_format(arena, "%s", json_string_value(value));
    Buffer text = {.arena = arena};
    print_json(&text, json_incref(value), JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(15));
    return buffer_text(&text);
}

static void read_runtime_config(Options *options, Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    json_t *root = read_beside(options, ".runtimeconfig.json", diagnostics);
    const json_t *settings = json_object_get(root, "runtimeOptions");
    add_frameworks(options, settings, diagnostics);
    FOR_EACH (name, &options->project_frameworks) add_framework(options, name, "", true, diagnostics);
    const char *name;
    json_t *value;
    if (*text_at(json_object_get(settings, "configProperties"), "STARTUP_HOOKS"))
        report_error(diagnostics, "%s: its runtimeconfig.json has STARTUP_HOOKS, which pencil does not support",
                     options->input);
    json_object_foreach (json_object_get(settings, "configProperties"), name, value)
        PUSH(arena, &options->switches, (Switch){arena_format(arena, "%s", name), value_text(arena, value)});
    json_decref(root);
}

static json_t *libraries_of(const json_t *dependencies) {
    const char *target = text_at(json_object_get(dependencies, "runtimeTarget"), "name");
    return json_object_get(json_object_get(dependencies, "targets"), target);
}

// What a framework's .deps.json says of one of its assemblies, or null.
static const json_t *details_in(const json_t *framework, const char *file_name) {
    const char *name;
    json_t *assets;
    json_object_foreach (libraries_of(framework), name, assets) {
        const char *asset;
        json_t *details;
        json_object_foreach (json_object_get(assets, "runtime"), asset, details)
            if (strcasecmp(basename(asset), file_name) == 0) return details;
    }
    return NULL;
}

// The host compares the versions that the two .deps.json files state, and a tie goes to the framework.
static bool is_newer_than_framework(const json_t *frameworks, const char *file_name, const json_t *details) {
    const json_t *rival = NULL;
    for (size_t i = 0; i < json_array_size(frameworks) && !rival; i++)
        rival = details_in(json_array_get(frameworks, i), file_name);
    if (!rival) return false;
    int order = strverscmp(text_at(details, "assemblyVersion"), text_at(rival, "assemblyVersion"));
    return (order ? order : strverscmp(text_at(details, "fileVersion"), text_at(rival, "fileVersion"))) > 0;
}

typedef struct Library {
    Options *options;
    Arena *arena;
    json_t *frameworks; // Their .deps.json files.
    json_t *assets;
    const char *package; // Its folder under NuGet's.
} Library;

static const char *package_folder(Arena *arena, const char *package) {
    const char *root = getenv("NUGET_PACKAGES");
    if (root && *root) return arena_format(arena, "%s/%s/", root, package);
    return arena_format(arena, "%s/.nuget/packages/%s/", getenv("HOME") ? getenv("HOME") : "", package);
}

// `copy` is where a build puts the asset, from the assembly's folder.
static void add_asset(const Library *library, const char *asset, const json_t *details, const char *copy,
                      bool is_native) {
    Arena *arena = library->arena;
    Options *options = library->options;
    const char *path = arena_format(arena, "%s%s", folder_of(arena, options->assembly), copy);
    bool is_copied = access(path, F_OK) == 0;
    if (!is_copied) path = arena_format(arena, "%s%s", package_folder(arena, library->package), asset);
    if (access(path, F_OK) != 0 || strstr(asset, "..")) return;
    if (is_native && strstr(basename(path), ".so")) PUSH(arena, &options->native_libraries, path);
    if (is_native || is_same_file(path, options->assembly, arena)) return;
    if (is_newer_than_framework(library->frameworks, basename(asset), details))
        PUSH(arena, &options->references, path);
    else if (!is_copied || strchr(copy, '/'))
        PUSH(arena, &options->references, folder_of(arena, path));
}

// The assets of the first platform that has any replace those that are for all.
static void add_assets(const Library *library, const char *kind) {
    static const char *const platforms[] = {"linux-x64", "linux", "unix-x64", "unix", "any"};
    bool is_native = strcmp(kind, "native") == 0;
    bool has_found = false;
    const char *asset;
    json_t *details;
    for (size_t i = 0; i < COUNT_OF(platforms) && !has_found; i++) {
        json_object_foreach (json_object_get(library->assets, "runtimeTargets"), asset, details) {
            if (strcmp(text_at(details, "rid"), platforms[i]) != 0 || strcmp(text_at(details, "assetType"), kind) != 0)
                continue;
            add_asset(library, asset, details, asset, is_native);
            has_found = true;
        }
    }
    if (has_found) return;
    json_object_foreach (json_object_get(library->assets, kind), asset, details)
        add_asset(library, asset, details, basename(asset), is_native);
}

// An array of their .deps.json files, in the order in which an assembly is looked for.
static json_t *read_frameworks(const Options *options, Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    json_t *all = json_array();
    FOR_EACH (folder, &options->upper_frameworks) {
        const char *name = basename(arena_format(arena, "%.*s", (int)(basename(folder) - folder - 1), folder));
        json_array_append_new(all, read_framework_file(folder, name, ".deps.json", diagnostics));
    }
    const char *core = core_framework(options, arena);
    if (core) json_array_append_new(all, read_framework_file(core, CORE_FRAMEWORK, ".deps.json", diagnostics));
    return all;
}

static void list_runtime_files(Options *options, const json_t *assets, Arena *arena) {
    const char *asset;
    json_t *details;
    json_object_foreach (json_object_get(assets, "native"), asset, details)
        PUSH(arena, &options->runtime_files, arena_format(arena, "%s", basename(asset)));
}

static void read_dependencies(Options *options, Diagnostics *diagnostics) {
    json_t *root = read_beside(options, ".deps.json", diagnostics);
    json_t *frameworks = json_object_size(libraries_of(root)) ? read_frameworks(options, diagnostics) : NULL;
    const char *name;
    json_t *assets;
    json_object_foreach (libraries_of(root), name, assets) {
        const json_t *origin = json_object_get(json_object_get(root, "libraries"), name);
        if (strcmp(text_at(origin, "type"), "runtimepack") == 0) { // A copy of .NET itself.
            list_runtime_files(options, assets, diagnostics->arena);
            continue;
        }
        Library library = {options, diagnostics->arena, frameworks, assets, text_at(origin, "path")};
        add_assets(&library, "runtime");
        add_assets(&library, "native");
    }
    json_decref(frameworks);
    json_decref(root);
}

void read_app_files(Options *options, Diagnostics *diagnostics) {
    read_runtime_config(options, diagnostics);
    read_dependencies(options, diagnostics);
}
