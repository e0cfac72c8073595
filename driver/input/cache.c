#include "driver/input/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/map.h"
#include "driver/support/files.h"

enum { KEPT_SECONDS = 30 * 24 * 60 * 60, MOST_OPEN_FOLDERS = 16 };

// Only a folder with this file is pencil's to remove. The file's time is that of the last use.
static const char lock_name[] = "pencil.lock";

bool make_folder(const char *path, Diagnostics *diagnostics) {
    char *copy = arena_format(diagnostics->arena, "%s/", path);
    for (char *slash = strchr(copy + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (!is_folder(copy) && mkdir(copy, 0700) != 0 && errno != EEXIST) {
            report_error(diagnostics, "%s: cannot make this folder: %s. PENCIL_CACHE moves pencil's cache", copy,
                         strerror(errno));
            return false;
        }
        *slash = '/';
    }
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void remove_folder(const char *path) { nftw(path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT); }

const char *cache_root(Arena *arena) {
    static const char *const places[][2] = {
        {"PENCIL_CACHE", ""}, {"XDG_CACHE_HOME", "/pencil"}, {"HOME", "/.cache/pencil"}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *folder = getenv(places[i][0]);
        if (folder && *folder) return arena_format(arena, "%s%s", folder, places[i][1]);
    }
    return NULL;
}

static void remove_unused(Arena *arena, const char *root) {
    StringList names = list_folder(arena, root);
    FOR_EACH (name, &names) {
        struct stat lock;
        if (stat(arena_format(arena, "%s/%s/%s", root, name, lock_name), &lock) == 0 &&
            time(NULL) - lock.st_mtime > KEPT_SECONDS)
            remove_folder(arena_format(arena, "%s/%s", root, name));
    }
}

bool open_cache(Options *options, Diagnostics *diagnostics) {
    if (options->cache) return true;
    Arena *arena = diagnostics->arena;
    const char *root = cache_root(arena);
    if (!root) {
        report_error(diagnostics, "%s: it needs a folder for pencil's cache. Set HOME or PENCIL_CACHE", options->input);
        return false;
    }
    const char *input = absolute_path(arena, options->input);
    const char *folder = arena_format(arena, "%s/%016lx", root, hash_bytes(input, strlen(input)));
    if (!is_folder(folder)) remove_unused(arena, root);
    if (!make_folder(folder, diagnostics)) return false;
    int lock = open(arena_format(arena, "%s/%s", folder, lock_name), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0 || flock(lock, LOCK_EX) != 0 || futimens(lock, NULL) != 0) {
        report_error(diagnostics, "%s: %s. PENCIL_CACHE moves pencil's cache", folder, strerror(errno));
        return false;
    }
    options->cache = absolute_path(arena, folder);
    options->cache_lock = lock;
    return true;
}

void unlock_cache(const Options *options) {
    if (options->cache) flock(options->cache_lock, LOCK_UN);
}

// Null if there is no cache.
static const char *folder_for_key(Arena *arena, uint64_t key) {
    const char *root = cache_root(arena);
    return root ? arena_format(arena, "%s/%016lx", root, key) : NULL;
}

// The file ends with a hash of the rest, since a crash may have cut it short.
Buffer read_cached(uint64_t key, Arena *arena) {
    const char *folder = folder_for_key(arena, key);
    Buffer bytes = {.arena = arena};
    uint64_t hash = 0;
    if (!folder || !read_whole_file(arena_format(arena, "%s/bytes", folder), &bytes, &(Diagnostics){.arena = arena}) ||
        bytes.size < sizeof hash)
        return (Buffer){0};
    bytes.size -= sizeof hash;
    memcpy(&hash, bytes.bytes + bytes.size, sizeof hash);
    utimensat(AT_FDCWD, arena_format(arena, "%s/%s", folder, lock_name), NULL, 0);
    return hash == hash_bytes(bytes.bytes, bytes.size) ? bytes : (Buffer){0};
}

void write_cached(uint64_t key, const Buffer *bytes) {
    Arena arena = {0};
    Diagnostics ignored = {.arena = &arena};
    const char *folder = folder_for_key(&arena, key);
    if (folder && make_folder(folder, &ignored)) {
        Buffer file = {.arena = &arena};
        write_whole_file(arena_format(&arena, "%s/%s", folder, lock_name), &file, &ignored);
        buffer_append(&file, bytes->bytes, bytes->size);
        buffer_append_integer(&file, hash_bytes(bytes->bytes, bytes->size), sizeof(uint64_t));
        write_whole_file(arena_format(&arena, "%s/bytes", folder), &file, &ignored);
        remove_unused(&arena, cache_root(&arena));
    }
    arena_free(&arena);
}
