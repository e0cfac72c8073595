// The file is a list of strings that end with a NUL: the settings, then a dependence's digit with a name, and its
// state.
#include "driver/input/stamp.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "driver/files.h"

static void describe_file(Buffer *state, const char *path) {
    struct stat file;
    if (stat(path, &file) == 0)
        buffer_format(state, "%lu %ld %ld.%ld %ld.%ld;", file.st_ino, file.st_size, file.st_mtim.tv_sec,
                      file.st_mtim.tv_nsec, file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
}

static void describe_assemblies(Buffer *state, const char *folder) {
    StringList names = list_folder(state->arena, folder);
    FOR_EACH (name, &names)
        if (has_extension(name, ".dll") || has_extension(name, ".exe") || has_extension(name, ".pdb") ||
            strstr(name, ".deps.json") || strstr(name, ".runtimeconfig.json"))
            describe_file(state, arena_format(state->arena, "%s/%s", folder, name));
}

// Left out are the folders of a build's output, and executables such as pencil's own. A link that leads back to a
// folder above it is followed once.
static void describe_tree(Buffer *state, const char *folder, Map *seen) {
    StringList names = list_folder(state->arena, folder);
    FOR_EACH (name, &names) {
        const char *path = arena_format(state->arena, "%s/%s", folder, name);
        struct stat file;
        if (stat(path, &file) != 0) continue;
        if (!S_ISDIR(file.st_mode)) {
            if (!(file.st_mode & S_IXUSR) || strchr(name, '.')) buffer_format(state, "%s;", path);
        } else if (strcmp(name, "bin") != 0 && strcmp(name, "obj") != 0 && !map_get(seen, file.st_ino)) {
            map_put(state->arena, seen, file.st_ino, seen);
            describe_tree(state, path, seen);
        }
    }
}

static const char *state_of(Arena *arena, Dependence dependence, const char *name) {
    Buffer state = {.arena = arena};
    switch (dependence) {
    case ON_ASSEMBLIES: describe_assemblies(&state, name); break;
    case ON_TREE: describe_tree(&state, name, &(Map){0}); break;
    case ON_VARIABLE: buffer_print(&state, getenv(name) ? getenv(name) : ""); break;
    default: describe_file(&state, name); break;
    }
    return arena_format(arena, "%lx", hash_bytes(buffer_text(&state), state.size));
}

Stamp stamp_new(Arena *arena, const char *path, const char *settings) {
    Stamp stamp = {.arena = arena, .path = path, .settings = settings};
    clock_gettime(CLOCK_REALTIME, &stamp.start);
    stamp_add(&stamp, ON_FILE, "/proc/self/exe");
    return stamp;
}

static bool matches(const Stamp *stamp, const Buffer *contents) {
    const char *next = buffer_text(contents);
    const char *end = next + contents->size;
    if (strcmp(next, stamp->settings) != 0) return false;
    while ((next += strlen(next) + 1) < end) {
        const char *entry = next;
        next += strlen(next) + 1;
        if (next >= end || !*entry || strcmp(next, state_of(stamp->arena, *entry - '0', entry + 1)) != 0) return false;
    }
    return true;
}

bool stamp_holds(const Stamp *stamp) {
    Buffer contents = {.arena = stamp->arena};
    if (read_whole_file(stamp->path, &contents, &(Diagnostics){.arena = stamp->arena}) && matches(stamp, &contents))
        return true;
    unlink(stamp->path);
    return false;
}

void stamp_add(Stamp *stamp, Dependence dependence, const char *name) {
    PUSH(stamp->arena, &stamp->names[dependence], name);
}

static bool has_changed_since(const char *path, struct timespec start) {
    struct stat file;
    if (stat(path, &file) != 0) return false;
    return file.st_ctim.tv_sec != start.tv_sec ? file.st_ctim.tv_sec > start.tv_sec
                                               : file.st_ctim.tv_nsec > start.tv_nsec;
}

void stamp_write(const Stamp *stamp, Diagnostics *diagnostics) {
    Buffer contents = {.arena = stamp->arena};
    buffer_format(&contents, "%s%c", stamp->settings, '\0');
    for (Dependence dependence = 0; dependence < DEPENDENCE_COUNT; dependence++) {
        FOR_EACH (name, &stamp->names[dependence]) {
            buffer_format(&contents, "%d%s%c%s%c", dependence, name, '\0', state_of(stamp->arena, dependence, name),
                          '\0');
            if (dependence == ON_FILE && has_changed_since(name, stamp->start)) return;
        }
    }
    write_report(stamp->path, &contents, diagnostics);
}
