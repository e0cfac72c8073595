#include "driver/input/app-files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/input/settings-json.h"
#include "driver/support/files.h"
#include "driver/support/json.h"
#include "frontend/read/framework.h"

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

static void check_framework(const Options *options, const json_t *framework, Diagnostics *diagnostics) {
    const char *name = text_at(framework, "name");
    const char *version = text_at(framework, "version");
    if (!*name) return;
    if (strtol(version, NULL, 10) > FRAMEWORK_VERSION)
        report_error(diagnostics, "%s: it needs .NET %s, and pencil compiles for .NET %d", options->input, version,
                     FRAMEWORK_VERSION);
    if (strcasecmp(name, "Microsoft.NETCore.App") != 0 && !is_given(options, name))
        report_error(diagnostics, "%s: it needs the framework %s, and pencil supports only Microsoft.NETCore.App",
                     options->input, name);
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
    check_framework(options, json_object_get(settings, "framework"), diagnostics);
    size_t index;
    const char *name;
    json_t *value;
    json_array_foreach (json_object_get(settings, "frameworks"), index, value)
        check_framework(options, value, diagnostics);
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

// The host compares the versions that the two .deps.json files state, and a tie goes to the framework.
static bool is_newer_than_framework(json_t *framework, const char *file_name, const json_t *details) {
    const char *name;
    json_t *assets;
    json_object_foreach (libraries_of(framework), name, assets) {
        const char *asset;
        json_t *rival;
        json_object_foreach (json_object_get(assets, "runtime"), asset, rival) {
            if (strcasecmp(basename(asset), file_name) != 0) continue;
            int order = strverscmp(text_at(details, "assemblyVersion"), text_at(rival, "assemblyVersion"));
            return (order ? order : strverscmp(text_at(details, "fileVersion"), text_at(rival, "fileVersion"))) > 0;
        }
    }
    return false;
}

typedef struct Library {
    Options *options;
    Arena *arena;
    json_t *framework; // Its .deps.json, or null.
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
    if (is_newer_than_framework(library->framework, basename(asset), details))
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

static json_t *read_framework(const Options *options, Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    const char *folder = options->framework ? options->framework : find_framework(arena);
    return folder ? read_json(arena_format(arena, "%s/Microsoft.NETCore.App.deps.json", folder), diagnostics) : NULL;
}

static void read_dependencies(Options *options, Diagnostics *diagnostics) {
    json_t *root = read_beside(options, ".deps.json", diagnostics);
    json_t *framework = json_object_size(libraries_of(root)) ? read_framework(options, diagnostics) : NULL;
    const char *name;
    json_t *assets;
    json_object_foreach (libraries_of(root), name, assets) {
        const json_t *origin = json_object_get(json_object_get(root, "libraries"), name);
        if (strcmp(text_at(origin, "type"), "runtimepack") == 0) continue; // A copy of .NET itself.
        Library library = {options, diagnostics->arena, framework, assets, text_at(origin, "path")};
        add_assets(&library, "runtime");
        add_assets(&library, "native");
    }
    json_decref(framework);
    json_decref(root);
}

void read_app_files(Options *options, Diagnostics *diagnostics) {
    read_runtime_config(options, diagnostics);
    read_dependencies(options, diagnostics);
}
