// Whole files. A failure is reported as "PATH: cause".
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "base/diagnostics.h"

// It is an error if the file is missing or larger, or is a folder, a device or a pipe.
bool check_regular_file(const char *path, size_t most_bytes, Diagnostics *diagnostics);
bool read_whole_file(const char *path, Buffer *contents, Diagnostics *diagnostics);
// For what may be a pipe or a device that never ends.
bool read_file_within(const char *path, size_t most_bytes, Buffer *contents, Diagnostics *diagnostics);

// Writes the file whole or not at all. A null path means standard output.
void write_whole_file(const char *path, const Buffer *contents, Diagnostics *diagnostics);
// Likewise, but a file that has these contents already is left alone. `mode` is reduced by the umask.
void update_file(const char *path, const Buffer *contents, mode_t mode, Diagnostics *diagnostics);

// With its final slash, or "./".
const char *folder_of(Arena *arena, const char *path);
// Of an absolute path: its folder, with no final slash unless that is the root.
const char *parent_of(Arena *arena, const char *path);
// The file's name without its extension.
const char *stem_of(Arena *arena, const char *path);
// Whatever the letter case. The extension includes its dot.
bool has_extension(const char *path, const char *extension);
// With the links of its folder followed, but not one of its own.
const char *absolute_path(Arena *arena, const char *path);
// What a link leads to in the end. Any other path stays as it is.
const char *follow_link(Arena *arena, const char *path);
bool is_folder(const char *path);
// The names in a folder, sorted, without those that start with a dot. Empty if it cannot be read.
StringList list_folder(Arena *arena, const char *folder);
// With those that start with a dot, but for `.` and `..`.
StringList list_whole_folder(Arena *arena, const char *folder);
// From the current folder, if it lies in that.
const char *shortest_path(Arena *arena, const char *path);
// Whether both paths lead to one file, or would once it is written.
bool is_same_file(const char *a, const char *b, Arena *scratch);

// A file that has been written beside its place, so that nobody sees a part of it.
typedef struct StagedFile {
    const char *path, *target;
    char *temporary; // Null if there is nothing to put in place.
} StagedFile;

// `mode` is reduced by the umask. A device or a pipe cannot be replaced, so it is written at once.
StagedFile stage_file(const char *path, const Buffer *contents, mode_t mode, Diagnostics *diagnostics);
// Puts the file in place, or removes it if there has been any error.
void commit_file(const StagedFile *file, Diagnostics *diagnostics);
