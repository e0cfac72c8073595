#include "driver/support/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool check_regular_file(const char *path, size_t most_bytes, Diagnostics *diagnostics) {
    struct stat status;
    if (stat(path, &status) != 0)
        report_error(diagnostics, "%s: %s", path, strerror(errno));
    else if (!S_ISREG(status.st_mode))
        report_error(diagnostics, "%s: it is not a regular file", path);
    else if ((size_t)status.st_size > most_bytes)
        report_error(diagnostics, "%s: it is over %zu MB", path, most_bytes >> 20);
    return !diagnostics->error;
}

bool read_whole_file(const char *path, Buffer *contents, Diagnostics *diagnostics) {
    return read_file_within(path, SIZE_MAX, contents, diagnostics);
}

bool read_file_within(const char *path, size_t most_bytes, Buffer *contents, Diagnostics *diagnostics) {
    FILE *file = fopen(path, "rb");
    char chunk[BUFSIZ];
    while (file && !feof(file) && !ferror(file) && contents->size <= most_bytes)
        buffer_append(contents, chunk, fread(chunk, 1, sizeof chunk, file));
    bool succeeded = file && !ferror(file);
    if (!succeeded) report_error(diagnostics, "%s: cannot read it: %s", path, strerror(errno));
    if (file) fclose(file);
    if (contents->size > most_bytes) report_error(diagnostics, "%s: it is over %zu MB", path, most_bytes >> 20);
    return succeeded && contents->size <= most_bytes;
}

const char *folder_of(Arena *arena, const char *path) {
    int length = (int)(basename(path) - path);
    return length ? arena_format(arena, "%.*s", length, path) : "./";
}

const char *parent_of(Arena *arena, const char *path) {
    int length = (int)(basename(path) - path);
    return arena_format(arena, "%.*s", length - (length > 1), path);
}

const char *stem_of(Arena *arena, const char *path) {
    const char *name = basename(path);
    const char *dot = strrchr(name, '.');
    return dot && dot != name ? arena_format(arena, "%.*s", (int)(dot - name), name) : name;
}

bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(basename(path), '.');
    return dot && strcasecmp(dot, extension) == 0;
}

const char *absolute_path(Arena *arena, const char *path) {
    char folder[PATH_MAX];
    if (!realpath(folder_of(arena, path), folder)) return path;
    return arena_format(arena, "%s/%s", folder[1] ? folder : "", basename(path));
}

const char *follow_link(Arena *arena, const char *path) {
    struct stat status;
    char target[PATH_MAX];
    bool is_link = lstat(path, &status) == 0 && S_ISLNK(status.st_mode) && realpath(path, target);
    return is_link ? arena_format(arena, "%s", target) : path;
}

bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static int is_visible(const struct dirent *entry) { return entry->d_name[0] != '.'; }

static int is_inside(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static StringList list_names(Arena *arena, const char *folder, int (*is_wanted)(const struct dirent *)) {
    StringList names = {0};
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_wanted, versionsort);
    for (int i = 0; i < count; i++) {
        PUSH(arena, &names, arena_format(arena, "%s", entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

StringList list_folder(Arena *arena, const char *folder) { return list_names(arena, folder, is_visible); }
StringList list_whole_folder(Arena *arena, const char *folder) { return list_names(arena, folder, is_inside); }

const char *shortest_path(Arena *arena, const char *path) {
    char folder[PATH_MAX];
    const char *prefix = arena_format(arena, "%s/", getcwd(folder, sizeof folder) ? folder : ".");
    return strncmp(path, prefix, strlen(prefix)) == 0 && path[strlen(prefix)] ? path + strlen(prefix) : path;
}

static bool is_same_existing_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool is_same_file(const char *a, const char *b, Arena *scratch) {
    if (is_same_existing_file(a, b)) return true;
    return strcmp(basename(a), basename(b)) == 0 && is_same_existing_file(folder_of(scratch, a), folder_of(scratch, b));
}

static void report_write_error(Diagnostics *diagnostics, const char *path) {
    report_error(diagnostics, "%s: cannot write it: %s", path, strerror(errno));
}

static bool write_and_close(FILE *file, const Buffer *contents) {
    if (!file) return false;
    bool is_written = fwrite(contents->bytes, 1, contents->size, file) == contents->size;
    return fclose(file) == 0 && is_written;
}

static mode_t current_umask(void) {
    mode_t mask = umask(0);
    umask(mask);
    return mask;
}

StagedFile stage_file(const char *path, const Buffer *contents, mode_t mode, Diagnostics *diagnostics) {
    StagedFile file = {.path = path};
    if (diagnostics->error) return file;
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        if (!write_and_close(fopen(path, "wb"), contents)) report_write_error(diagnostics, path);
        return file;
    }
    char resolved[PATH_MAX];
    file.target = arena_format(diagnostics->arena, "%s", realpath(path, resolved) ? resolved : path);
    char *temporary = arena_format(diagnostics->arena, "%s.pencil-XXXXXX", folder_of(diagnostics->arena, file.target));
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor >= 0) file.temporary = temporary;
    if (descriptor < 0 || !write_and_close(fdopen(descriptor, "wb"), contents) ||
        chmod(temporary, mode & ~current_umask()) != 0)
        report_write_error(diagnostics, path);
    return file;
}

void commit_file(const StagedFile *file, Diagnostics *diagnostics) {
    if (!file->temporary) return;
    if (!diagnostics->error && rename(file->temporary, file->target) != 0) report_write_error(diagnostics, file->path);
    if (diagnostics->error) unlink(file->temporary);
}

void write_whole_file(const char *path, const Buffer *contents, Diagnostics *diagnostics) {
    if (!path) {
        fputs(buffer_text(contents), stdout);
        return;
    }
    StagedFile file = stage_file(path, contents, 0666, diagnostics);
    commit_file(&file, diagnostics);
}

void update_file(const char *path, const Buffer *contents, mode_t mode, Diagnostics *diagnostics) {
    Diagnostics unread = {.arena = diagnostics->arena};
    Buffer old = {.arena = diagnostics->arena};
    if (check_regular_file(path, contents->size, &unread) && read_whole_file(path, &old, &unread) &&
        old.size == contents->size && memcmp(buffer_text(&old), buffer_text(contents), old.size) == 0)
        return;
    StagedFile file = stage_file(path, contents, mode, diagnostics);
    commit_file(&file, diagnostics);
}
