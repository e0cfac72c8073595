#include "driver/commands/copy-content.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "driver/input/cache.h"
#include "driver/input/content-files.h"
#include "driver/support/files.h"

typedef struct Copier {
    const Options *options;
    Diagnostics *diagnostics;
    Arena *arena;
    const char *folder; // The output's: absolute, with its final slash.
    // A record is pairs of texts, each ending with a zero: the name of a copy, and the hash of what was written.
    Buffer record;
    StringList old_names;
    BytesMap old_hashes, is_taken; // By name.
    StringList made;               // Paths.
    StringList foreign, withheld;  // Names.
} Copier;

static const char *path_of(const Copier *copier, const char *name) {
    return arena_format(copier->arena, "%s%s", copier->folder, name);
}

static uint64_t record_key(const Copier *copier) {
    const char *text = arena_format(copier->arena, "copies of %s in %s",
                                    absolute_path(copier->arena, copier->options->input), copier->folder);
    return hash_bytes(text, strlen(text));
}

static void read_record(Copier *copier) {
    Buffer record = read_cached(record_key(copier), copier->arena);
    for (size_t offset = 0; offset < record.size;) {
        char *name = (char *)record.bytes + offset;
        char *hash = name + strlen(name) + 1;
        PUSH(copier->arena, &copier->old_names, name);
        string_map_put(copier->arena, &copier->old_hashes, name, hash);
        offset += strlen(name) + strlen(hash) + 2;
    }
}

static void add_to_record(Copier *copier, const char *name, const char *hash) {
    buffer_format(&copier->record, "%s%c%s%c", name, '\0', hash, '\0');
}

static const char *hash_of(Arena *arena, const Buffer *contents) {
    return arena_format(arena, "%lx", hash_bytes(buffer_text(contents), contents->size));
}

// Empty for what is no regular file, or cannot be read.
static const char *hash_of_file(Arena *arena, const char *path) {
    Arena scratch = {0};
    Diagnostics unread = {.arena = &scratch};
    Buffer contents = {.arena = &scratch};
    bool is_read = check_regular_file(path, SIZE_MAX, &unread) && read_whole_file(path, &contents, &unread);
    const char *hash = is_read ? hash_of(arena, &contents) : "";
    arena_free(&scratch);
    return hash;
}

// pencil writes no links, and to write through one would change a file elsewhere.
static bool is_own_copy(const Copier *copier, const char *name, const char *hash) {
    const char *written = string_map_get(&copier->old_hashes, name);
    struct stat status;
    return written && !strcmp(written, hash) && lstat(path_of(copier, name), &status) == 0 && S_ISREG(status.st_mode);
}

// Returns false if something else has the name of one.
static bool make_folders_for(Copier *copier, const char *name) {
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
        const char *path = arena_format(copier->arena, "%s%.*s", copier->folder, (int)(slash - name), name);
        if (is_folder(path)) continue;
        if (mkdir(path, 0777) == 0)
            PUSH(copier->arena, &copier->made, path);
        else if (errno == EEXIST)
            return false;
        else
            report_error(copier->diagnostics, "%s: cannot make this folder: %s", path, strerror(errno));
    }
    return true;
}

static void write_copy(Copier *copier, ContentFile file) {
    Arena scratch = {0};
    Buffer contents = {.arena = &scratch};
    const char *path = path_of(copier, file.name);
    if (check_regular_file(file.source, SIZE_MAX, copier->diagnostics))
        read_whole_file(file.source, &contents, copier->diagnostics);
    struct stat source;
    mode_t mode = stat(file.source, &source) == 0 ? (source.st_mode & 0777) | S_IWUSR : 0666;
    StagedFile copy = stage_file(path, &contents, mode, copier->diagnostics);
    commit_file(&copy, copier->diagnostics);
    if (!copier->diagnostics->error) {
        add_to_record(copier, file.name, hash_of(&scratch, &contents));
        string_map_put(copier->arena, &copier->is_taken, file.name, copier);
        PUSH(copier->arena, &copier->made, path);
    }
    arena_free(&scratch);
}

static void copy_file(Copier *copier, ContentFile file) {
    if (copier->diagnostics->error || string_map_get(&copier->is_taken, file.name)) return;
    const char *path = path_of(copier, file.name);
    struct stat status;
    bool is_absent = lstat(path, &status) != 0;
    if (is_absent && make_folders_for(copier, file.name)) {
        write_copy(copier, file);
        return;
    }
    const char *hash = hash_of_file(copier->arena, path);
    const char *wanted = hash_of_file(copier->arena, file.source);
    const char *written = string_map_get(&copier->old_hashes, file.name);
    bool is_right = *hash && !strcmp(hash, wanted);
    if (!is_right && is_own_copy(copier, file.name, hash)) {
        write_copy(copier, file);
        return;
    }
    string_map_put(copier->arena, &copier->is_taken, file.name, copier);
    // A copy that has changed since, such as a database, is no cause for a warning until its source changes too.
    if (written && !strcmp(written, wanted))
        add_to_record(copier, file.name, written);
    else if (!is_right)
        PUSH(copier->arena, &copier->foreign, file.name);
}

// A project that takes its content by wildcards finds the copies too, if the output lies in a folder under its own.
static bool is_earlier_copy(const Copier *copier, const char *source) {
    const char *path = absolute_path(copier->arena, source);
    size_t length = strlen(copier->folder);
    return !strncmp(path, copier->folder, length) && string_map_get(&copier->old_hashes, path + length);
}

// Such a project would take a new file in its own folder for a source, and its next build could fail. Every web
// project has a list of endpoints, but needs it only for assets, whose packed forms are then absent too.
static void withhold(Copier *copier, const char *name) {
    if (access(path_of(copier, name), F_OK) != 0 && !strstr(name, ".staticwebassets.endpoints.json"))
        PUSH(copier->arena, &copier->withheld, name);
}

static void copy_files(Copier *copier) {
    const Options *options = copier->options;
    FOR_EACH (path, &options->native_libraries) copy_file(copier, (ContentFile){path, basename(path)});
    bool is_among_sources = options->content_root && is_same_file(options->content_root, copier->folder, copier->arena);
    ContentList files = list_content(options, copier->folder, copier->diagnostics);
    FOR_EACH (file, &files) {
        if (is_among_sources)
            withhold(copier, file.name);
        else if (!is_earlier_copy(copier, file.source))
            copy_file(copier, file);
    }
}

// After an error, the files that were not reached stay pencil's own.
static void remove_stale_copies(Copier *copier) {
    FOR_EACH (name, &copier->old_names) {
        if (string_map_get(&copier->is_taken, name)) continue;
        const char *hash = hash_of_file(copier->arena, path_of(copier, name));
        if (is_own_copy(copier, name, hash) && (copier->diagnostics->error || unlink(path_of(copier, name)) != 0))
            add_to_record(copier, name, hash);
    }
}

static void warn(const Copier *copier, const StringList *names, const char *problem) {
    if (!names->count) return;
    const char *others = names->count > 1 ? arena_format(copier->arena, " and %u more", names->count - 1) : "";
    PUSH(copier->arena, &copier->diagnostics->warnings,
         arena_format(copier->arena, "%s: the program expects %s%s beside it. %s", copier->options->output,
                      names->items[0], others, problem));
}

StringList copy_content(const Options *options, Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    const char *output = absolute_path(arena, follow_link(arena, options->output));
    Copier copier = {options, diagnostics, arena, folder_of(arena, output), .record = {.arena = arena}};
    string_map_put(arena, &copier.is_taken, basename(output), &copier);
    read_record(&copier);
    copy_files(&copier);
    remove_stale_copies(&copier);
    if (copier.record.size || copier.old_names.count) write_cached(record_key(&copier), &copier.record);
    warn(&copier, &copier.foreign, "What is there differs, and stays since pencil did not write it");
    warn(&copier, &copier.withheld, "pencil adds no files to the project's own folder, so name another with -o");
    return copier.made;
}
