#include "driver/input/git-commit.h"

#include <string.h>

#include "driver/input/implicit-files.h"
#include "driver/support/files.h"

enum { LARGEST_GIT_FILE = 64 << 20 };

// The stamp gets the path. The text is empty if no regular file is there.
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
