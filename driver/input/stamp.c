// A stamp's file is a list of strings that end with a NUL: the settings, then for each entry a dependence's digit with
// a name, and its state. An empty one ends the list.
#include "driver/input/stamp.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/input/build-variables.h"
#include "driver/support/files.h"
#include "frontend/read/framework.h"

enum { MOST_ENTRIES = 200000 };

static const char unknown_state[] = "?";

// A file system that keeps only whole seconds may round a time down by two.
static bool is_since(struct timespec time, struct timespec start) {
    return nanoseconds(time) + (time.tv_nsec ? 0 : 2LL * SECOND) > nanoseconds(start);
}

// No program can set the time of a change of status, and any write or renaming moves it.
static bool has_changed_since(const char *path, struct timespec start) {
    struct stat file;
    return (lstat(path, &file) == 0 && is_since(file.st_ctim, start)) ||
           (stat(path, &file) == 0 && is_since(file.st_ctim, start));
}

static void describe_file(Buffer *state, const char *path) {
    struct stat file;
    if (stat(path, &file) != 0) return;
    if (S_ISDIR(file.st_mode))
        buffer_print(state, "folder");
    else
        buffer_format(state, "%lx %lx %lx %lx;", file.st_ino, file.st_size, nanoseconds(file.st_mtim),
                      nanoseconds(file.st_ctim));
}

static void add_satellites(Arena *arena, StringList *paths, const char *folder) {
    StringList names = is_folder(folder) ? list_folder(arena, folder) : (StringList){0};
    FOR_EACH (name, &names)
        if (strcasestr(name, ".resources.dll")) PUSH(arena, paths, arena_format(arena, "%s/%s", folder, name));
}

static StringList assemblies_in(Arena *arena, const char *folder) {
    StringList paths = {0};
    StringList names = list_folder(arena, folder);
    FOR_EACH (name, &names) {
        if (has_extension(name, ".dll") || has_extension(name, ".exe") || has_extension(name, ".pdb") ||
            strstr(name, ".deps.json") || strstr(name, ".runtimeconfig.json"))
            PUSH(arena, &paths, arena_format(arena, "%s/%s", folder, name));
        else if (!strchr(name, '.')) // The name of a culture has none.
            add_satellites(arena, &paths, arena_format(arena, "%s/%s", folder, name));
    }
    return paths;
}

static void describe_sdks(Buffer *state, const char *root) {
    static const char *const folders[] = {"sdk",
                                          "sdk-manifests",
                                          "packs",
                                          "packs/Microsoft.NETCore.App.Ref",
                                          "packs/Microsoft.AspNetCore.App.Ref",
                                          "shared",
                                          "shared/Microsoft.NETCore.App"};
    buffer_print(state, root);
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        StringList names = list_folder(state->arena, arena_format(state->arena, "%s/%s", root, folders[i]));
        FOR_EACH (name, &names) buffer_format(state, ";%s", name);
    }
}

// Null if .NET cannot be found. The work could not be done again then, so its result is the best that there is.
static const char *state_of(Arena *arena, Dependence dependence, const char *name) {
    Buffer state = {.arena = arena};
    switch (dependence) {
    case ON_NOTHING: break;
    case ON_ASSEMBLIES: {
        StringList paths = assemblies_in(arena, name);
        FOR_EACH (path, &paths) { // To rename a satellite's folder changes nothing but its path.
            buffer_format(&state, "%lx ", hash_bytes(path, strlen(path)));
            describe_file(&state, path);
        }
        break;
    }
    case ON_VARIABLES: { // Only a hash is kept, since values may be secret.
        StringList variables = variables_named(arena, name);
        FOR_EACH (variable, &variables) buffer_append(&state, variable, strlen(variable) + 1);
        return arena_format(arena, "%lx", hash_bytes(buffer_text(&state), state.size));
    }
    case ON_SDKS: {
        const char *root = find_dotnet_root(arena);
        if (!root) return NULL;
        describe_sdks(&state, root);
        break;
    }
    case ON_FRAMEWORK: return find_framework(arena);
    case ON_RESULT: {
        describe_file(&state, name);
        StringList names = is_folder(name) ? list_whole_folder(arena, name) : (StringList){0};
        FOR_EACH (inner, &names) buffer_format(&state, "/%s", inner);
        break;
    }
    default: describe_file(&state, name);
    }
    return buffer_text(&state);
}

Stamp stamp_new(Arena *arena, const char *path, const char *settings) {
    return (Stamp){.arena = arena, .path = path, .settings = settings};
}

static bool names_one_path(Dependence dependence) { return dependence <= ON_NEARBY_FILE; }

static void put_entry(Stamp *stamp, StampEntry entry) {
    StampEntry *copy = arena_copy(stamp->arena, &entry, sizeof entry);
    PUSH(stamp->arena, &stamp->entries, copy);
    if (names_one_path(entry.dependence)) string_map_put(stamp->arena, &stamp->by_path, entry.name, copy);
}

// Returns false if the file is for other settings, or is damaged.
static bool read_entries(Stamp *stamp, const Buffer *contents) {
    const char *next = buffer_text(contents);
    const char *end = next + contents->size;
    if (strcmp(next, stamp->settings) != 0) return false;
    while ((next += strlen(next) + 1) < end) {
        if (!*next) return true;
        const char *name = next;
        next += strlen(next) + 1;
        if (next >= end || *name < '0' || *name > '0' + ON_FRAMEWORK) return false;
        put_entry(stamp, (StampEntry){*name - '0', name + 1, next});
    }
    return false;
}

static bool read_stamp(Stamp *stamp, Buffer *contents) {
    *contents = (Buffer){.arena = stamp->arena};
    return read_whole_file(stamp->path, contents, &(Diagnostics){.arena = stamp->arena});
}

static const char *path_in(Arena *arena, const char *folder, const char *name) {
    return arena_format(arena, "%s/%s", strcmp(folder, "/") ? folder : "", name);
}

static bool has_unlisted_path(const Stamp *stamp, const char *folder) {
    StringList names = list_whole_folder(stamp->arena, folder);
    FOR_EACH (name, &names)
        if (!string_map_get(&stamp->by_path, path_in(stamp->arena, folder, name))) return true;
    return false;
}

static bool is_unchanged(const Stamp *stamp, const StampEntry *entry) {
    const char *state = state_of(stamp->arena, entry->dependence, entry->name);
    if (state && strcmp(state, entry->state) != 0) return false;
    return entry->dependence != ON_FOLDER || !has_unlisted_path(stamp, entry->name);
}

static int64_t time_of_results(const Stamp *stamp) {
    struct stat file;
    int64_t newest = stat(stamp->path, &file) == 0 ? nanoseconds(file.st_mtim) : 0;
    FOR_EACH (entry, &stamp->entries)
        if (entry->dependence == ON_RESULT && stat(entry->name, &file) == 0 && S_ISREG(file.st_mode) &&
            nanoseconds(file.st_mtim) > newest)
            newest = nanoseconds(file.st_mtim);
    return newest;
}

// Tools differ in whether they take the time of a link or of its target, so both must be new.
static bool looks_newer(const char *path, int64_t time) {
    struct stat file;
    return stat(path, &file) == 0 && nanoseconds(file.st_mtim) > time && lstat(path, &file) == 0 &&
           nanoseconds(file.st_mtim) > time;
}

// Whether a tool that goes by the times of files would miss this change of an entry. A nearby file that is gone is no
// cause for a clean build, since editors and programs make and remove such files all the time.
static bool would_go_unnoticed(const StampEntry *entry, int64_t time_of_results) {
    switch (entry->dependence) {
    case ON_RESULT:
    case ON_FOLDER: return false;
    case ON_FILE: return !looks_newer(entry->name, time_of_results);
    case ON_NEARBY_FILE:
        return strcmp(entry->state, unknown_state) != 0 && access(entry->name, F_OK) == 0 &&
               !looks_newer(entry->name, time_of_results);
    default: return true;
    }
}

Verdict stamp_check(Stamp *stamp) {
    Stamp written = *stamp;
    Buffer contents;
    if (!read_stamp(&written, &contents)) return STAMP_IS_OLD;
    if (!read_entries(&written, &contents)) return STAMP_NEEDS_CLEAN_BUILD;
    int64_t time = 0;
    Verdict verdict = STAMP_HOLDS;
    FOR_EACH (entry, &written.entries) {
        if (is_unchanged(&written, entry)) continue;
        if (verdict == STAMP_HOLDS) time = time_of_results(&written);
        if (would_go_unnoticed(entry, time)) return STAMP_NEEDS_CLEAN_BUILD;
        verdict = STAMP_IS_OLD;
    }
    if (verdict == STAMP_HOLDS) *stamp = written;
    return verdict;
}

void stamp_invalidate(const Stamp *stamp, Diagnostics *diagnostics) {
    write_whole_file(stamp->path, &(Buffer){.bytes = (uint8_t *)""}, diagnostics);
}

// Files get their times from a clock that moves in ticks of some milliseconds. Once it has passed the start, any
// write gets a later time than that, and than each write before the start.
void stamp_start(Stamp *stamp) {
    clock_gettime(CLOCK_REALTIME, &stamp->start);
    struct timespec tick;
    while (clock_gettime(CLOCK_REALTIME_COARSE, &tick) == 0 && nanoseconds(tick) <= nanoseconds(stamp->start) &&
           nanoseconds(stamp->start) - nanoseconds(tick) < SECOND)
        usleep(250);
    stamp_add(stamp, ON_RESULT, "/proc/self/exe");
}

// The first build of a project makes its `bin` and `obj`, which changes the folder that holds them.
static bool has_new_output_folder(const Stamp *stamp, const char *folder) {
    StringList names = list_whole_folder(stamp->arena, folder);
    FOR_EACH (name, &names) {
        const char *path = path_in(stamp->arena, folder, name);
        const StampEntry *entry = string_map_get(&stamp->by_path, path);
        struct statx file;
        if (entry && entry->dependence <= ON_NOTHING && statx(AT_FDCWD, path, 0, STATX_BTIME, &file) == 0 &&
            is_since((struct timespec){file.stx_btime.tv_sec, file.stx_btime.tv_nsec}, stamp->start))
            return true;
    }
    return false;
}

// Such a file may have been read before or after its change. Work that is only partly known may itself write any of
// its files, so there a change says nothing.
static bool may_have_changed_during_work(const Stamp *stamp, Dependence dependence, const char *name) {
    if (dependence == ON_ASSEMBLIES) {
        StringList paths = assemblies_in(stamp->arena, name);
        FOR_EACH (path, &paths)
            if (has_changed_since(path, stamp->start)) return true;
    }
    if (dependence == ON_FOLDER) return has_changed_since(name, stamp->start) && !has_new_output_folder(stamp, name);
    return (dependence == ON_FILE || dependence == ON_NEARBY_FILE) && !stamp->is_partial && !is_folder(name) &&
           has_changed_since(name, stamp->start);
}

void stamp_add(Stamp *stamp, Dependence dependence, const char *name) {
    StampEntry *known = names_one_path(dependence) ? string_map_get(&stamp->by_path, name) : NULL;
    if (!stamp->path || (known && known->dependence <= dependence)) return;
    const char *state = state_of(stamp->arena, dependence, name);
    if (!state || may_have_changed_during_work(stamp, dependence, name)) state = unknown_state;
    StampEntry entry = {dependence, arena_format(stamp->arena, "%s", name), state};
    if (known)
        *known = entry;
    else
        put_entry(stamp, entry);
}

// A link may lead back to a folder above it, so each folder is entered once.
static void add_tree(Stamp *stamp, const char *path, BytesMap *entered) {
    const StampEntry *known = string_map_get(&stamp->by_path, path);
    if (known && (known->dependence <= ON_NOTHING || known->dependence == ON_FOLDER)) return;
    if (stamp->entries.count > MOST_ENTRIES) {
        stamp->is_partial = true;
        return;
    }
    struct stat file;
    bool is_tree = stat(path, &file) == 0 && S_ISDIR(file.st_mode) && strcmp(basename(path), ".git") != 0;
    uint64_t identity[] = {is_tree ? file.st_dev : 0, is_tree ? file.st_ino : 0};
    if (!is_tree || bytes_map_get(entered, identity, sizeof identity)) {
        stamp_add(stamp, ON_NEARBY_FILE, path);
        return;
    }
    bytes_map_put(stamp->arena, entered, identity, sizeof identity, entered);
    StringList names = list_whole_folder(stamp->arena, path);
    FOR_EACH (name, &names) add_tree(stamp, path_in(stamp->arena, path, name), entered);
    stamp_add(stamp, ON_FOLDER, path);
}

void stamp_add_tree(Stamp *stamp, const char *folder) { add_tree(stamp, folder, &(BytesMap){0}); }

void stamp_write(const Stamp *stamp, Diagnostics *diagnostics) {
    Buffer contents = {.arena = stamp->arena};
    buffer_format(&contents, "%s%c", stamp->settings, '\0');
    FOR_EACH (entry, &stamp->entries)
        buffer_format(&contents, "%d%s%c%s%c", entry->dependence, entry->name, '\0', entry->state, '\0');
    if (stamp->is_partial) buffer_format(&contents, "%d%c%s%c", ON_RESULT, '\0', unknown_state, '\0');
    buffer_extend(&contents, 1);
    write_whole_file(stamp->path, &contents, diagnostics);
}

void stamp_ignore_files(const char *stamp_path, const StringList *paths, Diagnostics *diagnostics) {
    Stamp stamp = stamp_new(diagnostics->arena, stamp_path, NULL);
    Buffer contents;
    if (!read_stamp(&stamp, &contents)) return;
    stamp.settings = buffer_text(&contents);
    if (!read_entries(&stamp, &contents)) return;
    FOR_EACH (path, paths) {
        const StampEntry *known = string_map_get(&stamp.by_path, path);
        if (!known || known->dependence == ON_NEARBY_FILE) stamp_add(&stamp, ON_NOTHING, path);
    }
    stamp_write(&stamp, diagnostics);
}
