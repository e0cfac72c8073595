// Folders and the names in them.
#include "runtime/linux/system/system-call.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// Interop.Sys.DirectoryEntry
typedef struct FolderEntry {
    const char *name;
    int32_t name_length; // -1 says that a NUL ends the name.
    int32_t kind;
} FolderEntry;

_Static_assert(DT_UNKNOWN == 0 && DT_DIR == 4 && DT_REG == 8 && DT_LNK == 10, "Interop.Sys.NodeType");

DIR *SystemNative_OpenDir(const char *path) {
    DIR *folder;
    do folder = opendir(path);
    while (!folder && errno == EINTR);
    return folder;
}

// Gives 0, an errno, or -1 after the last entry. The name lasts until the next call.
int32_t SystemNative_ReadDir(DIR *folder, FolderEntry *entry) {
    errno = 0;
    const struct dirent *native = readdir(folder);
    *entry = native ? (FolderEntry){native->d_name, -1, native->d_type} : (FolderEntry){0};
    if (native) return 0;
    return errno ? errno : -1;
}

int32_t SystemNative_CloseDir(DIR *folder) { return closedir(folder) == 0 || errno == EINTR ? 0 : -1; }

char *SystemNative_GetCwd(char *path, int32_t size) { return getcwd(path, (size_t)size); }

int32_t SystemNative_ChDir(const char *path) {
    int result;
    RETRY(result, chdir(path));
    return result;
}

int32_t SystemNative_MkDir(const char *path, int32_t mode) {
    int result;
    RETRY(result, mkdir(path, (mode_t)mode));
    return result;
}

int32_t SystemNative_RmDir(const char *path) {
    int result;
    RETRY(result, rmdir(path));
    return result;
}

int32_t SystemNative_Unlink(const char *path) {
    int result;
    RETRY(result, unlink(path));
    return result;
}

int32_t SystemNative_Rename(const char *from, const char *to) {
    int result;
    RETRY(result, rename(from, to));
    return result;
}

int32_t SystemNative_Link(const char *target, const char *path) {
    int result;
    RETRY(result, link(target, path));
    return result;
}

int32_t SystemNative_SymLink(const char *target, const char *path) {
    int result;
    RETRY(result, symlink(target, path));
    return result;
}

int32_t SystemNative_ReadLink(const char *path, char *target, int32_t size) {
    return (int32_t)readlink(path, target, (size_t)size);
}

// The caller frees it.
char *SystemNative_RealPath(const char *path) { return realpath(path, NULL); }

int32_t SystemNative_MkFifo(const char *path, uint32_t mode) { return mkfifo(path, mode); }

char *SystemNative_MkdTemp(char *pattern) { return mkdtemp(pattern); }

intptr_t SystemNative_MksTemps(char *pattern, int32_t suffix_length) {
    return mkostemps(pattern, suffix_length, O_CLOEXEC);
}
