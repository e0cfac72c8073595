#include "driver/input/implicit-files.h"

#include <stdlib.h>
#include <string.h>

StringList paths_around(Arena *arena, const char *folder, const char *const *names, size_t count) {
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
