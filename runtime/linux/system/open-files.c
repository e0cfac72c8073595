// Open files. The class library holds a descriptor in a native integer.
#include "runtime/linux/newer-calls.h"
#include "runtime/linux/system/system-call.h"

#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

// Interop.Sys.OpenFlags. The access mode in the low bits has Linux's values.
enum {
    OPEN_ACCESS_MASK = 0xF,
    OPEN_CLOSE_ON_EXEC = 0x10,
    OPEN_CREATE = 0x20,
    OPEN_EXCLUSIVE = 0x40,
    OPEN_TRUNCATE = 0x80,
    OPEN_SYNCHRONOUS = 0x100,
    OPEN_NO_FOLLOW = 0x200,
};

_Static_assert(O_RDONLY == 0 && O_WRONLY == 1 && O_RDWR == 2, "Interop.Sys.OpenFlags");
_Static_assert(SEEK_SET == 0 && SEEK_CUR == 1 && SEEK_END == 2, "Interop.Sys.SeekWhence");
_Static_assert(LOCK_SH == 1 && LOCK_EX == 2 && LOCK_NB == 4 && LOCK_UN == 8, "Interop.Sys.LockOperations");
_Static_assert(F_RDLCK == 0 && F_WRLCK == 1 && F_UNLCK == 2, "Interop.Sys.LockType");
_Static_assert(POSIX_FADV_RANDOM == 1 && POSIX_FADV_SEQUENTIAL == 2 && POSIX_FADV_NOREUSE == 5,
               "Interop.Sys.FileAdvice");

int native_open_flags(int32_t flags) {
    int native = flags & OPEN_ACCESS_MASK;
    if (flags & OPEN_CLOSE_ON_EXEC) native |= O_CLOEXEC;
    if (flags & OPEN_CREATE) native |= O_CREAT;
    if (flags & OPEN_EXCLUSIVE) native |= O_EXCL;
    if (flags & OPEN_TRUNCATE) native |= O_TRUNC;
    if (flags & OPEN_SYNCHRONOUS) native |= O_SYNC;
    if (flags & OPEN_NO_FOLLOW) native |= O_NOFOLLOW;
    return native;
}

intptr_t SystemNative_Open(const char *path, int32_t flags, int32_t mode) {
    int file;
    RETRY(file, open(path, native_open_flags(flags), (mode_t)mode));
    return file;
}

// Linux frees the descriptor even when a signal interrupts the call.
int32_t SystemNative_Close(intptr_t file) { return close((int)file) == 0 || errno == EINTR ? 0 : -1; }

intptr_t SystemNative_Dup(intptr_t file) { return fcntl((int)file, F_DUPFD_CLOEXEC, 0); }

int32_t SystemNative_Read(intptr_t file, void *bytes, int32_t count) {
    ssize_t done;
    RETRY(done, read((int)file, bytes, (size_t)count));
    return (int32_t)done;
}

int32_t SystemNative_Write(intptr_t file, const void *bytes, int32_t count) {
    ssize_t done;
    RETRY(done, write((int)file, bytes, (size_t)count));
    return (int32_t)done;
}

int32_t SystemNative_PRead(intptr_t file, void *bytes, int32_t count, int64_t offset) {
    ssize_t done;
    RETRY(done, pread((int)file, bytes, (size_t)count, offset));
    return (int32_t)done;
}

int32_t SystemNative_PWrite(intptr_t file, const void *bytes, int32_t count, int64_t offset) {
    ssize_t done;
    RETRY(done, pwrite((int)file, bytes, (size_t)count, offset));
    return (int32_t)done;
}

// Linux refuses a longer list. The callers cope with a short transfer.
static int vector_count(int32_t count) { return count < IOV_MAX ? count : IOV_MAX; }

int64_t SystemNative_PReadV(intptr_t file, const struct iovec *vectors, int32_t count, int64_t offset) {
    ssize_t done;
    RETRY(done, preadv((int)file, vectors, vector_count(count), offset));
    return done;
}

int64_t SystemNative_PWriteV(intptr_t file, const struct iovec *vectors, int32_t count, int64_t offset) {
    ssize_t done;
    RETRY(done, pwritev((int)file, vectors, vector_count(count), offset));
    return done;
}

int64_t SystemNative_LSeek(intptr_t file, int64_t offset, int32_t origin) { return lseek((int)file, offset, origin); }

int32_t SystemNative_FTruncate(intptr_t file, int64_t length) {
    int result;
    RETRY(result, ftruncate((int)file, length));
    return result;
}

int32_t SystemNative_FAllocate(intptr_t file, int64_t offset, int64_t length) {
    int result;
    RETRY(result, fallocate((int)file, FALLOC_FL_KEEP_SIZE, offset, length));
    return result;
}

int32_t SystemNative_FSync(intptr_t file) {
    int result;
    RETRY(result, fsync((int)file));
    return result;
}

int32_t SystemNative_FLock(intptr_t file, int32_t operation) {
    int result;
    RETRY(result, flock((int)file, operation));
    return result;
}

int32_t SystemNative_LockFileRegion(intptr_t file, int64_t offset, int64_t length, int16_t type) {
    struct flock region = {.l_type = type, .l_whence = SEEK_SET, .l_start = offset, .l_len = length};
    int result;
    RETRY(result, fcntl((int)file, F_SETLK, &region));
    return result;
}

// Gives 0 or an errno.
int32_t SystemNative_PosixFAdvise(intptr_t file, int64_t offset, int64_t length, int32_t advice) {
    return posix_fadvise((int)file, offset, length, advice);
}

// The file system's magic number, or 0 on failure.
uint32_t SystemNative_GetFileSystemType(intptr_t file) {
    struct statfs system;
    int result;
    RETRY(result, fstatfs((int)file, &system));
    return result == 0 ? (uint32_t)system.f_type : 0;
}

static int copy_contents(int from, int to, int64_t expected_length) {
    // The kernel may share the blocks. It refuses some pairs of files, and sees those of /proc as empty.
    for (ssize_t copied; expected_length > 0; expected_length -= copied)
        if ((copied = copy_file_range(from, NULL, to, NULL, (size_t)expected_length, 0)) <= 0) break;
    char block[16384];
    for (;;) {
        int32_t count = SystemNative_Read(from, block, sizeof block);
        if (count <= 0) return count;
        for (int32_t at = 0, written; at < count; at += written)
            if ((written = SystemNative_Write(to, block + at, count - at)) < 0) return -1;
    }
}

// Times and permissions are copied too, unless the target belongs to another user.
int32_t SystemNative_CopyFile(intptr_t from, intptr_t to, int64_t expected_length) {
    struct stat source;
    if (copy_contents((int)from, (int)to, expected_length) != 0 || linux_fstat((int)from, &source) != 0) return -1;
    if (futimens((int)to, (struct timespec[]){source.st_atim, source.st_mtim}) != 0 && errno != EPERM) return -1;
    return fchmod((int)to, source.st_mode & ACCESSPERMS) != 0 && errno != EPERM ? -1 : 0;
}
