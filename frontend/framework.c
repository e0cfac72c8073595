#include "frontend/framework.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"

static const char *newer(const char *best, const char *folder) {
    return !best || strverscmp(strrchr(folder, '/'), strrchr(best, '/')) > 0 ? folder : best;
}

static const char *newest_under(Arena *arena, const char *root) {
    if (!root || !*root) return NULL;
    Buffer pattern = {.arena = arena};
    for (; *root; root++) buffer_format(&pattern, strchr("*?[\\", *root) ? "\\%c" : "%c", *root);
    buffer_print(&pattern, "/shared/Microsoft.NETCore.App/10.*");
    glob_t found;
    const char *best = NULL;
    if (glob(buffer_text(&pattern), GLOB_ONLYDIR, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++) best = newer(best, arena_format(arena, "%s", found.gl_pathv[i]));
    globfree(&found);
    return best;
}

// `dotnet` may be a wrapper, so its path says nothing of its root. Its lines are like: NAME VERSION [FOLDER]
static const char *newest_of_dotnet(Arena *arena) {
    FILE *listing = popen("dotnet --list-runtimes 2>/dev/null", "r"); // NOLINT(cert-env33-c): the command is fixed.
    if (!listing) return NULL;
    const char *best = NULL;
    char line[4352];
    while (fgets(line, sizeof line, listing)) {
        char version[64];
        char folder[4096];
        if (sscanf(line, "Microsoft.NETCore.App 10.%63s [%4095[^\n]", version, folder) == 2)
            best = newer(best, arena_format(arena, "%.*s/10.%s", (int)strlen(folder) - 1, folder, version));
    }
    pclose(listing);
    return best;
}

const char *find_framework(Arena *arena) {
    const char *folder = newest_under(arena, getenv("DOTNET_ROOT"));
    if (!folder) folder = newest_of_dotnet(arena);
    if (!folder) folder = newest_under(arena, "/usr/share/dotnet");
    return folder ? folder : newest_under(arena, "/usr/lib/dotnet");
}
