#include "frontend/read/framework.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A preview, such as 10.0.0-rc.1, comes before its release.
static bool is_newer(Arena *arena, const char *version, const char *other) {
    int order = strverscmp(arena_format(arena, "%.*s", (int)strcspn(version, "-"), version),
                           arena_format(arena, "%.*s", (int)strcspn(other, "-"), other));
    if (order) return order > 0;
    return strchr(other, '-') && (!strchr(version, '-') || strverscmp(version, other) > 0);
}

static const char *newest_of_major(Arena *arena, const char *folder, long major) {
    const char *prefix = arena_format(arena, "%ld.", major);
    DIR *listing = opendir(folder);
    if (!listing) return NULL;
    const char *best = NULL;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strncmp(entry->d_name, prefix, strlen(prefix)) == 0 && (!best || is_newer(arena, entry->d_name, best)))
            best = arena_format(arena, "%s", entry->d_name);
    closedir(listing);
    return best ? arena_format(arena, "%s/%s", folder, best) : NULL;
}

const char *newest_version_in(Arena *arena, const char *folder) {
    return newest_of_major(arena, folder, FRAMEWORK_VERSION);
}

// The lines are like: NAME VERSION [ROOT/shared/NAME]
static const char *ask_for_root(Arena *arena) {
    FILE *listing = popen("dotnet --list-runtimes 2>/dev/null", "r"); // NOLINT(cert-env33-c): the command is fixed.
    if (!listing) return NULL;
    const char *root = NULL;
    for (char line[PATH_MAX + 256]; fgets(line, sizeof line, listing);) {
        const char *start = strchr(line, '[');
        const char *end = strstr(line, "/shared/Microsoft.NETCore.App]");
        if (start && end > start) root = arena_format(arena, "%.*s", (int)(end - start - 1), start + 1);
    }
    pclose(listing);
    return root;
}

// The real `dotnet` lies in the root folder. A wrapper, such as a snap's, does not, so it has to be run and asked,
// which takes longer.
const char *find_dotnet_root(Arena *arena) {
    char *rest = arena_format(arena, "%s", getenv("PATH") ? getenv("PATH") : "/bin:/usr/bin");
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        const char *command = arena_format(arena, "%s/dotnet", *folder ? folder : ".");
        char real[PATH_MAX];
        if (access(command, X_OK) != 0 || !realpath(command, real)) continue;
        const char *root = arena_format(arena, "%.*s", (int)(strrchr(real, '/') - real), real);
        return access(arena_format(arena, "%s/host/fxr", root), F_OK) == 0 ? root : ask_for_root(arena);
    }
    return NULL;
}

static const char *newest_under(Arena *arena, const char *root) {
    if (!root || !*root) return NULL;
    return newest_version_in(arena, arena_format(arena, "%s/shared/Microsoft.NETCore.App", root));
}

const char *find_framework(Arena *arena) {
    const char *folder = newest_under(arena, getenv("DOTNET_ROOT"));
    if (!folder) folder = newest_under(arena, find_dotnet_root(arena));
    if (!folder) folder = newest_under(arena, "/usr/share/dotnet");
    return folder ? folder : newest_under(arena, "/usr/lib/dotnet");
}

// Links are not followed, since an installation may be put together from them.
static const char *folder_above(Arena *arena, const char *folder) {
    size_t length = strlen(folder);
    while (length && folder[length - 1] == '/') length--;
    const char *slash = memrchr(folder, '/', length);
    if (!slash || slash[1] == '.') return arena_format(arena, "%s/..", folder);
    return arena_format(arena, "%.*s", (int)(slash - folder), folder);
}

const char *find_upper_framework(Arena *arena, const char *core, const char *name, const char *version) {
    if (strchr(name, '/')) return NULL;
    const char *versions = arena_format(arena, "%s/%s", folder_above(arena, folder_above(arena, core)), name);
    const char *folder = newest_version_in(arena, versions);
    return folder ? folder : newest_of_major(arena, versions, strtol(version, NULL, 10));
}
