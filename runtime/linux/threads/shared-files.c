#include "runtime/linux/threads/shared-files.h"

#include "runtime/linux/newer-calls.h"

#include "runtime/linux/system/system-call.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

SharedPlace shared_place(const char *name, bool is_private, bool is_global) {
    SharedPlace place = {.is_private = is_private, .root = ".dotnet", .scope = "global"};
    if (is_private) (void)snprintf(place.root, sizeof place.root, ".dotnet-uid%u", geteuid());
    if (!is_global) (void)snprintf(place.scope, sizeof place.scope, "session%d", getsid(0));
    (void)snprintf(place.name, sizeof place.name, "%s", name);
    return place;
}

static void close_keeping_error(int file) {
    int error = errno;
    if (file >= 0) close(file);
    errno = error;
}

static int refuse(int file) {
    close(file);
    errno = EACCES;
    return -1;
}

// Undoes the umask, or what another has made of the mode. Only what is private has to end up right.
static int with_mode(int file, mode_t mode, const SharedPlace *place) {
    struct stat status;
    if (file < 0) return -1;
    if (place->is_private) mode &= S_IRWXU;
    if (linux_fstat(file, &status) || (place->is_private && status.st_uid != geteuid())) return refuse(file);
    bool is_right = (status.st_mode & ACCESSPERMS) == mode || fchmod(file, mode) == 0;
    return is_right || !place->is_private ? file : refuse(file);
}

static int open_folder(int parent, const char *name, const SharedPlace *place, bool may_create) {
    if (parent < 0) return -1;
    if (may_create && mkdirat(parent, name, place->is_private ? S_IRWXU : ACCESSPERMS) && errno != EEXIST) return -1;
    return with_mode(openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC), ACCESSPERMS, place);
}

// .NET pays no heed to TMPDIR here. No other user may be able to replace a private folder.
static int open_temporary_folder(const SharedPlace *place) {
    int folder = open("/tmp", O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct stat status;
    if (folder < 0 || !place->is_private) return folder;
    bool is_safe =
        linux_fstat(folder, &status) == 0 &&
        ((status.st_mode & S_ISVTX) || (status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH))));
    return is_safe ? folder : refuse(folder);
}

int lock_shared_files(const SharedPlace *place) {
    int temporary = open_temporary_folder(place), root = open_folder(temporary, place->root, place, true);
    int guard = open_folder(root, "shm", place, true), result = -1;
    close_keeping_error(temporary);
    close_keeping_error(root);
    if (guard >= 0) RETRY(result, flock(guard, LOCK_EX));
    if (result) close_keeping_error(guard);
    return result ? -1 : guard;
}

// To close it is not enough, since a child that is being started may have a copy of the descriptor.
void unlock_shared_files(int guard) {
    int error = errno;
    flock(guard, LOCK_UN);
    close(guard);
    errno = error;
}

static bool is_unused(int file) { return flock(file, LOCK_EX | LOCK_NB) == 0; }

int open_shared_file(int guard, const SharedPlace *place, bool may_create, bool *is_new) {
    int folder = open_folder(guard, place->scope, place, may_create);
    if (folder < 0) return -1;
    int file = openat(folder, place->name, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    if (file < 0 && errno == ENOENT && may_create)
        file = openat(folder, place->name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    close_keeping_error(folder);
    file = with_mode(file, DEFFILEMODE, place);
    if (file < 0) return -1;
    *is_new = is_unused(file);
    if (*is_new && !may_create)
        errno = ENOENT;
    else if (flock(file, LOCK_SH | LOCK_NB) == 0)
        return file;
    close_shared_file(guard, place, file);
    return -1;
}

void close_shared_file(int guard, const SharedPlace *place, int file) {
    int error = errno;
    char path[sizeof place->scope + sizeof place->name];
    (void)snprintf(path, sizeof path, "%s/%s", place->scope, place->name);
    if (guard >= 0 && is_unused(file) && unlinkat(guard, path, 0) == 0) unlinkat(guard, place->scope, AT_REMOVEDIR);
    flock(file, LOCK_UN);
    close(file);
    errno = error;
}
