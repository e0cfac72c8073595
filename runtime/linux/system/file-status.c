// The kind, size, permissions and times of files. The bits of a mode have Linux's values.
#include "runtime/linux/newer-calls.h"
#include "runtime/linux/system/system-call.h"

#include <fcntl.h>
#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

// Interop.Sys.FileStatus. As with .NET on Linux, there is no time of birth and there are no flags.
typedef struct FileStatus {
    int32_t flags;
    uint32_t mode;
    uint32_t user_id;
    uint32_t group_id;
    int64_t size;
    struct timespec accessed;
    struct timespec modified;
    struct timespec changed;
    struct timespec born;
    uint64_t device;
    uint64_t special_device;
    uint64_t inode;
    uint32_t user_flags;
} FileStatus;

_Static_assert(sizeof(FileStatus) == 120, "Interop.Sys.FileStatus");
_Static_assert(F_OK == 0 && X_OK == 1 && W_OK == 2 && R_OK == 4, "Interop.Sys.AccessMode");

static int32_t read_status(int base, const char *path, int flags, FileStatus *status) {
    struct stat native;
    int result;
    RETRY(result, linux_fstatat(base, path, &native, flags));
    if (result != 0) return -1;
    *status = (FileStatus){
        .mode = native.st_mode,
        .user_id = native.st_uid,
        .group_id = native.st_gid,
        .size = native.st_size,
        .accessed = native.st_atim,
        .modified = native.st_mtim,
        .changed = native.st_ctim,
        .device = native.st_dev,
        .special_device = S_ISBLK(native.st_mode) || S_ISCHR(native.st_mode) ? native.st_rdev : 0,
        .inode = native.st_ino,
    };
    return 0;
}

int32_t SystemNative_Stat(const char *path, FileStatus *status) { return read_status(AT_FDCWD, path, 0, status); }

int32_t SystemNative_LStat(const char *path, FileStatus *status) {
    return read_status(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, status);
}

int32_t SystemNative_FStat(intptr_t file, FileStatus *status) {
    return read_status((int)file, "", AT_EMPTY_PATH, status);
}

int32_t SystemNative_Access(const char *path, int32_t mode) { return access(path, mode); }

int32_t SystemNative_ChMod(const char *path, int32_t mode) {
    int result;
    RETRY(result, chmod(path, (mode_t)mode));
    return result;
}

int32_t SystemNative_FChMod(intptr_t file, int32_t mode) {
    int result;
    RETRY(result, fchmod((int)file, (mode_t)mode));
    return result;
}

int32_t SystemNative_UTimensat(const char *path, const struct timespec times[2]) {
    int result;
    RETRY(result, utimensat(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW));
    return result;
}

int32_t SystemNative_FUTimens(intptr_t file, const struct timespec times[2]) {
    int result;
    RETRY(result, futimens((int)file, times));
    return result;
}

// Linux has no flag that hides a file. The class library asks first, so it never tries to set one.

int32_t SystemNative_CanGetHiddenFlag(void) { return 0; }

int32_t SystemNative_LChflagsCanSetHiddenFlag(void) { return 0; }

int32_t SystemNative_LChflags(void) {
    errno = ENOTSUP;
    return -1;
}

int32_t SystemNative_FChflags(void) { return SystemNative_LChflags(); }
