#include "driver/input/implicit-files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/support/files.h"

enum { LARGEST_GIT_FILE = 64 << 20 };

// The nearest come first.
static StringList paths_around(Arena *arena, const char *folder, const char *const *names, size_t count) {
    StringList paths = {0};
    char *above = arena_format(arena, "%s/", strcmp(folder, "/") ? folder : "");
    for (char *slash; (slash = strrchr(above, '/'));) {
        *slash = '\0';
        for (size_t i = 0; i < count; i++) PUSH(arena, &paths, arena_format(arena, "%s/%s", above, names[i]));
    }
    return paths;
}

static const char *variable_or(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

StringList settings_around(Arena *arena, const char *folder) {
    static const char *const names[] = {"Directory.Build.props",
                                        "Directory.Packages.props",
                                        "Directory.Build.targets",
                                        "Directory.Build.rsp",
                                        "global.json",
                                        ".editorconfig",
                                        ".globalconfig"};
    return paths_around(arena, folder, names, COUNT_OF(names));
}

StringList nuget_settings_around(Arena *arena, const char *folder) {
    static const char *const names[] = {"nuget.config", "NuGet.config", "NuGet.Config"};
    StringList paths = paths_around(arena, folder, names, COUNT_OF(names));
    const char *user = arena_format(arena, "%s/.nuget/NuGet", variable_or("DOTNET_CLI_HOME", variable_or("HOME", "")));
    const char *machine = arena_format(arena, "%s/NuGet", variable_or("NUGET_COMMON_APPLICATION_DATA", "/etc/opt"));
    PUSH(arena, &paths, arena_format(arena, "%s/NuGet.Config", user));
    PUSH(arena, &paths, arena_format(arena, "%s/config", user));
    PUSH(arena, &paths, machine);
    return paths;
}

const char *user_extensions_folder(Arena *arena) {
    const char *usual = arena_format(arena, "%s/.local/share", variable_or("HOME", ""));
    return arena_format(arena, "%s/Microsoft/MSBuild", variable_or("XDG_DATA_HOME", usual));
}

// Empty if it is no file.
static char *read_git_file(Stamp *stamp, const char *folder, const char *name) {
    const char *path = arena_format(stamp->arena, "%s/%s", folder, name);
    stamp_add(stamp, ON_FILE, path);
    Diagnostics unread = {.arena = stamp->arena};
    Buffer text = {.arena = stamp->arena};
    if (check_regular_file(path, LARGEST_GIT_FILE, &unread)) read_whole_file(path, &text, &unread);
    return arena_format(stamp->arena, "%s", buffer_text(&text));
}

static const char *first_line(char *text) { return strsep(&text, "\r\n"); }

static const char *path_from(Arena *arena, const char *folder, const char *path) {
    return *path == '/' ? path : arena_format(arena, "%s/%s", folder, path);
}

// See gitrepository-layout(5). A line of `packed-refs` is like: COMMIT NAME
static const char *read_commit(Stamp *stamp, const char *repository) {
    Arena *arena = stamp->arena;
    const char *common = path_from(arena, repository, first_line(read_git_file(stamp, repository, "commondir")));
    if (*read_git_file(stamp, common, "reftable/tables.list")) return NULL;
    const char *head = first_line(read_git_file(stamp, repository, "HEAD"));
    if (strncmp(head, "ref: ", strlen("ref: ")) != 0) return head;
    const char *branch = head + strlen("ref: ");
    const char *commit = first_line(read_git_file(stamp, common, branch));
    if (*commit) return commit;
    for (char *line, *rest = read_git_file(stamp, common, "packed-refs"); (line = strsep(&rest, "\r\n"));) {
        commit = strsep(&line, " ");
        if (line && strcmp(line, branch) == 0) return commit;
    }
    return "";
}

const char *stamp_add_commit(Stamp *stamp, const char *folder) {
    StringList folders = paths_around(stamp->arena, folder, (const char *[]){""}, 1);
    FOR_EACH (above, &folders) {
        const char *home = arena_format(stamp->arena, "%.*s", (int)strlen(above) - 1, above);
        const char *link = first_line(read_git_file(stamp, home, ".git"));
        bool is_link = strncmp(link, "gitdir: ", strlen("gitdir: ")) == 0;
        const char *repository = path_from(stamp->arena, home, is_link ? link + strlen("gitdir: ") : ".git");
        if (!is_folder(repository)) continue;
        const char *commit = read_commit(stamp, repository);
        return commit && !commit[strspn(commit, "0123456789abcdef")] ? commit : NULL;
    }
    return "";
}
