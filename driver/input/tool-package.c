#include "driver/input/tool-package.h"

#include <libxml/uri.h>
#include <unistd.h>

#include "driver/input/cache.h"
#include "driver/input/package-archive.h"
#include "driver/input/stamp.h"
#include "driver/input/target-frameworks.h"
#include "driver/input/xml.h"
#include "driver/support/files.h"
#include "frontend/read/mapped-files.h"
#include "ir/text/listing.h"

static const char settings_name[] = "DotnetToolSettings.xml";

typedef struct Package {
    Options *options;
    Diagnostics *diagnostics;
    Arena *arena;
    const char *path;
    PackageArchive archive;
    struct timespec start; // Of reading the file.
    Stamp stamp;
} Package;

static bool stays_inside(Arena *arena, const char *name) {
    return *name && *name != '/' && !strstr(arena_format(arena, "/%s/", name), "/../");
}

// NuGet escapes names as in a URL, and some packers write backslashes.
static void clean_names(Package *package) {
    FOR_EACH (entry, &package->archive.entries) {
        char *unescaped = xmlURIUnescapeString(entry.name, 0, NULL);
        char *name = arena_format(package->arena, "%s", unescaped);
        xmlFree(unescaped);
        for (char *slash = name; (slash = strchr(slash, '\\'));) *slash = '/';
        if (!stays_inside(package->arena, name))
            report_error(package->diagnostics, "%s: its entry '%s' leads out of the package", package->path,
                         printable(package->arena, name));
        package->archive.entries.items[entry_index].name = name;
    }
}

static xmlNode *parse_entry(Package *package, const ArchiveEntry *entry) {
    const char *name = arena_format(package->arena, "%s: %s", package->path, printable(package->arena, entry->name));
    if (!xml_check_size(name, entry->size_in_bytes, package->diagnostics)) return NULL;
    Buffer bytes = archive_unpack(&package->archive, entry, package->arena);
    return xml_parse(name, &bytes, package->diagnostics);
}

static void check_manifest(Package *package) {
    Arena *arena = package->arena;
    xmlNode *root = NULL;
    FOR_EACH (entry, &package->archive.entries)
        if (!root && !strchr(entry.name, '/') && has_extension(entry.name, ".nuspec"))
            root = parse_entry(package, &entry);
    if (!root) report_error(package->diagnostics, "%s: it is no NuGet package, since it has no .nuspec", package->path);
    bool is_tool = false;
    FOR_EACH_ELEMENT (type, xml_find(root, "packageTypes"))
        is_tool |= strncasecmp(xml_attribute(arena, type, "name"), "DotnetTool", strlen("DotnetTool")) == 0;
    if (!is_tool)
        report_error(package->diagnostics, "%s: the package %s is no .NET tool. Reference it from a project",
                     package->path, printable(arena, xml_text(arena, xml_find(root, "id"))));
    xml_free(root);
}

// Each is at tools/FRAMEWORK/PLATFORM/DotnetToolSettings.xml. Null after an error.
static const ArchiveEntry *choose_settings(Package *package) {
    const ArchiveEntry *best = NULL;
    int best_rank = 0;
    const char *other = NULL;
    FOR_EACH (entry, &package->archive.entries) {
        char *rest = arena_format(package->arena, "%s", entry.name);
        const char *top = strsep(&rest, "/");
        const char *framework = strsep(&rest, "/");
        const char *platform = strsep(&rest, "/");
        if (!rest || strcasecmp(top, "tools") != 0 || strcasecmp(rest, settings_name) != 0) continue;
        other = arena_format(package->arena, "%s on %s", framework, platform);
        int rank = strcasecmp(framework, "any") == 0 ? 1 : framework_rank(framework);
        if (rank <= best_rank || (strcasecmp(platform, "any") != 0 && strcasecmp(platform, "linux-x64") != 0)) continue;
        best = &package->archive.entries.items[entry_index];
        best_rank = rank;
    }
    if (!best && other)
        report_error(package->diagnostics, "%s: its tool is for %s, and pencil compiles for .NET 10 on linux-x64",
                     package->path, printable(package->arena, other));
    if (!best) report_error(package->diagnostics, "%s: it has no %s", package->path, settings_name);
    return package->diagnostics->error ? NULL : best;
}

// The entry point of a tool for one platform is its launcher, which has the assembly beside it.
static void read_command(Package *package, const ArchiveEntry *settings, const char *folder) {
    Arena *arena = package->arena;
    xmlNode *root = parse_entry(package, settings);
    const xmlNode *command = xml_find(root, "Command");
    const char *name = xml_attribute(arena, command, "Name");
    const char *entry_point = xml_attribute(arena, command, "EntryPoint");
    FOR_EACH_ELEMENT (other, xml_find(root, "RuntimeIdentifierPackages"))
        if (strcmp(xml_attribute(arena, other, "RuntimeIdentifier"), "linux-x64") == 0)
            report_error(package->diagnostics, "%s: its code is in another package, %s", package->path,
                         printable(arena, xml_attribute(arena, other, "Id")));
    if (!stays_inside(arena, name) || strchr(name, '/') || !stays_inside(arena, entry_point))
        report_error(package->diagnostics, "%s: its %s has no usable command", package->path, settings_name);
    bool is_launcher = strcasecmp(xml_attribute(arena, command, "Runner"), "executable") == 0;
    package->options->name = name;
    package->options->assembly = arena_format(arena, "%s/%s%s", folder, entry_point, is_launcher ? ".dll" : "");
    xml_free(root);
}

// The folder is new and gets only regular files, so no link can lead a write out of it.
static void unpack_folder(Package *package, const char *prefix, const char *folder) {
    remove_folder(folder);
    FOR_EACH (entry, &package->archive.entries) {
        if (package->diagnostics->error) return;
        if (strncasecmp(entry.name, prefix, strlen(prefix)) != 0 || !*basename(entry.name)) continue;
        Arena scratch = {0};
        const char *path = arena_format(&scratch, "%s/%s", folder, entry.name + strlen(prefix));
        Buffer contents = archive_unpack(&package->archive, &entry, &scratch);
        if (make_folder(folder_of(&scratch, path), package->diagnostics))
            write_whole_file(path, &contents, package->diagnostics);
        stamp_add(&package->stamp, ON_RESULT, path);
        arena_free(&scratch);
    }
}

static void unpack(Package *package) {
    Options *options = package->options;
    Arena *arena = package->arena;
    clean_names(package);
    check_manifest(package);
    const ArchiveEntry *settings = choose_settings(package);
    if (!settings || !open_cache(options, package->diagnostics)) return;
    const char *folder = arena_format(arena, "%s/tool", options->cache);
    read_command(package, settings, folder);
    if (package->diagnostics->error) return;
    Stamp *stamp = &package->stamp;
    *stamp = stamp_new(arena, arena_format(arena, "%s.stamp", folder), "");
    if (stamp_check(stamp) == STAMP_HOLDS) return;
    stamp_start(stamp);
    stamp->start = package->start;
    unpack_folder(package, folder_of(arena, settings->name), folder);
    if (access(options->assembly, F_OK) != 0)
        report_error(package->diagnostics, "%s: it lacks the assembly %s", package->path,
                     printable(arena, basename(options->assembly)));
    stamp_add(stamp, ON_FILE, absolute_path(arena, package->path));
    stamp_write(stamp, package->diagnostics);
}

void unpack_tool(Options *options, Diagnostics *diagnostics) {
    Package package = {options, diagnostics, diagnostics->arena, .path = options->input};
    clock_gettime(CLOCK_REALTIME, &package.start);
    Cursor bytes = {0};
    const char *fault = map_file(package.path, &bytes);
    if (fault)
        report_error(diagnostics, "%s: %s", package.path, fault);
    else
        package.archive = archive_open(package.path, bytes, diagnostics);
    if (!diagnostics->error) unpack(&package);
    unmap_file(bytes);
    PUSH(diagnostics->arena, &options->sources, options->input);
}
