#include "frontend/read/mapped-files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"

const char *map_file(const char *path, Cursor *bytes) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); // Opening a named pipe would wait for a writer.
    if (file < 0) return strerror(errno);
    struct stat status;
    const char *fault = NULL;
    if (fstat(file, &status) != 0) {
        fault = strerror(errno);
    } else if (!S_ISREG(status.st_mode)) {
        fault = S_ISDIR(status.st_mode) ? "it is a folder, not a .NET assembly" : "it is not a regular file";
    } else if (status.st_size > INT32_MAX) {
        fault = "it is over 2 GB";
    } else if (status.st_size > 0) {
        void *start = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
        if (start == MAP_FAILED)
            fault = strerror(errno);
        else
            *bytes = (Cursor){.bytes = start, .size = (size_t)status.st_size};
    }
    close(file);
    return fault;
}

void unmap_file(Cursor bytes) {
    if (bytes.size) munmap((void *)bytes.bytes, bytes.size);
}

const char *find_file(Arena *arena, const char *folder, const char *file_name) {
    const char *path = arena_format(arena, "%s/%s", folder, file_name);
    if (access(path, F_OK) == 0) return path;
    DIR *listing = opendir(folder);
    if (!listing) return NULL;
    path = NULL;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (strcasecmp(entry->d_name, file_name) != 0) continue;
        const char *found = arena_format(arena, "%s/%s", folder, entry->d_name);
        if (!path || strcmp(found, path) < 0) path = found;
    }
    closedir(listing);
    return path;
}
