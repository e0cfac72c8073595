#include "driver/input/content-files.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/support/files.h"

enum { MOST_ENTRIES = 100000, MOST_DEPTH = 32 };

typedef struct Walk {
    const Options *options;
    Arena *arena;
    const char *home, *output_folder; // Each with its final slash.
    ContentList files;
    uint32_t entry_count;
    bool is_too_large;
} Walk;

static bool is_present(const Walk *walk, const char *name, const char *ending) {
    return access(arena_format(walk->arena, "%s%s%s", walk->home, name, ending), F_OK) == 0;
}

// Assemblies further down, but for satellites, are plug-ins that the program loads by their paths.
static bool is_for_host(const Walk *walk, const char *name) {
    static const char *const patterns[] = {
        ".*", "*.dll", "*.exe", "*.pdb", "*.deps.json", "*.runtimeconfig*", "runtimes", "DotnetToolSettings.xml"};
    if (strchr(name, '/')) return fnmatch("*.resources.dll", name, FNM_CASEFOLD) == 0;
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], name, FNM_CASEFOLD) == 0) return true;
    FOR_EACH (file, &walk->options->runtime_files)
        if (!strcmp(file, name)) return true;
    return is_present(walk, name, ".runtimeconfig.json") && !is_present(walk, name, "/"); // A launcher.
}

// The SDK puts other builds of the program in folders such as `publish` and `linux-x64`.
static bool is_another_output(const Walk *walk, const char *prefix) {
    return is_present(walk, prefix, basename(walk->options->assembly)) ||
           is_same_file(arena_format(walk->arena, "%s%s", walk->home, prefix), walk->output_folder, walk->arena);
}

static void add_folder(Walk *walk, const char *prefix, uint32_t depth) {
    Arena *arena = walk->arena;
    StringList entries = list_whole_folder(arena, arena_format(arena, "%s%s", walk->home, prefix));
    walk->entry_count += entries.count;
    walk->is_too_large |= walk->entry_count > MOST_ENTRIES || depth > MOST_DEPTH;
    FOR_EACH (entry, &entries) {
        const char *name = arena_format(arena, "%s%s", prefix, entry);
        const char *path = arena_format(arena, "%s%s", walk->home, name);
        struct stat status;
        if (walk->is_too_large || is_for_host(walk, name) || stat(path, &status) != 0) continue;
        if (S_ISREG(status.st_mode)) PUSH(arena, &walk->files, (ContentFile){path, name});
        const char *inner = arena_format(arena, "%s/", name);
        if (S_ISDIR(status.st_mode) && !is_another_output(walk, inner)) add_folder(walk, inner, depth + 1);
    }
}

static ContentList list_app_folder(const Options *options, const char *output_folder, Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    Walk walk = {options, arena, folder_of(arena, options->assembly), .output_folder = output_folder};
    if (is_present(&walk, stem_of(arena, options->assembly), ".deps.json") &&
        !is_same_file(walk.home, output_folder, arena))
        add_folder(&walk, "", 0);
    if (!walk.is_too_large) return walk.files;
    PUSH(arena, &diagnostics->warnings,
         arena_format(arena, "%s: its folder has over %d entries or is over %d deep, so none is copied to the output's",
                      options->input, MOST_ENTRIES, MOST_DEPTH));
    return (ContentList){0};
}

ContentList list_content(const Options *options, const char *output_folder, Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    ContentList files = {0};
    if (options->project) return files; // `dotnet publish` copies them itself.
    if (!options->is_from_source) return list_app_folder(options, output_folder, diagnostics);
    FOR_EACH (file, &options->content_files)
        if (*file.name != '/' && !strstr(arena_format(arena, "/%s/", file.name), "/../")) PUSH(arena, &files, file);
    return files;
}
