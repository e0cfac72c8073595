// A mutex with a name is a robust pthread mutex in shared memory. It exists while some process has it open: each holds
// a read lock on the file, and a flock on the file guards opening and closing.
#include "runtime/linux/system-call.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MAY_CREATE = 1, STARTS_OWNED = 2, IS_GLOBAL = 4, IS_FOR_ONE_USER = 8 }; // NamedMutexes.Options in the stubs.
enum { ABANDONED = 128, TIMED_OUT = 258 };

typedef struct NamedMutex {
    pthread_mutex_t *shared;
    int file;
    bool was_taken;
    char path[NAME_MAX + 1];
} NamedMutex;

static bool lock_existence(int file, short kind) {
    return fcntl(file, F_OFD_SETLK, &(struct flock){.l_type = kind}) == 0;
}

// Gives the file with its flock held, or -1.
static int open_guarded(const char *path, int32_t options) {
    mode_t mode = options & IS_FOR_ONE_USER ? 0600 : 0666;
    for (;;) {
        int file = shm_open(path, O_RDWR, 0), result;
        if (file < 0 && errno == ENOENT && (options & MAY_CREATE)) {
            file = shm_open(path, O_RDWR | O_CREAT | O_EXCL, mode);
            if (file < 0 && errno == EEXIST) continue;
            if (file >= 0) fchmod(file, mode);
        }
        if (file < 0) return -1;
        struct stat status = {0};
        RETRY(result, flock(file, LOCK_EX));
        bool is_usable =
            !result && !fstat(file, &status) && (!(options & IS_FOR_ONE_USER) || status.st_uid == geteuid());
        if (is_usable && status.st_nlink) return file;
        close(file);
        errno = EACCES;
        if (!is_usable) return -1;
    }
}

static void initialize(pthread_mutex_t *shared) {
    pthread_mutexattr_t settings;
    pthread_mutexattr_init(&settings);
    pthread_mutexattr_settype(&settings, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutexattr_setpshared(&settings, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&settings, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(shared, &settings);
}

// Gives 0, ABANDONED or TIMED_OUT. A negative time has no end.
int32_t pencil_take_named_mutex(NamedMutex *mutex, int32_t milliseconds) {
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    int64_t nanoseconds = end.tv_nsec + milliseconds * 1000000LL;
    end = (struct timespec){end.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    int error = milliseconds < 0 ? pthread_mutex_lock(mutex->shared)
                                 : pthread_mutex_clocklock(mutex->shared, CLOCK_MONOTONIC, &end);
    if (error && error != EOWNERDEAD) return TIMED_OUT;
    mutex->was_taken = true;
    if (error) pthread_mutex_consistent(mutex->shared);
    return error ? ABANDONED : 0;
}

// Says whether this thread owned it.
int32_t pencil_release_named_mutex(NamedMutex *mutex) { return pthread_mutex_unlock(mutex->shared) == 0; }

// A thread that owns it has a link into its memory, so that stays for as long as it may have an owner here.
void pencil_close_named_mutex(NamedMutex *mutex) {
    int result;
    RETRY(result, flock(mutex->file, LOCK_EX));
    if (lock_existence(mutex->file, F_WRLCK)) shm_unlink(mutex->path);
    lock_existence(mutex->file, F_UNLCK);
    flock(mutex->file, LOCK_UN);
    close(mutex->file);
    if (mutex->shared != MAP_FAILED && (!mutex->was_taken || !mutex->shared->__data.__lock))
        munmap(mutex->shared, sizeof *mutex->shared);
    free(mutex);
}

// Gives 0 for a new one, EEXIST for one that was there, or else an errno with no mutex.
int32_t pencil_open_named_mutex(const char *name, int32_t options, NamedMutex **opened) {
    NamedMutex *mutex = calloc(1, sizeof *mutex);
    if (!mutex) return ENOMEM;
    int length = snprintf(mutex->path, sizeof mutex->path, "/pencil.%d.%d.%s",
                          options & IS_FOR_ONE_USER ? (int)geteuid() : -1, options & IS_GLOBAL ? -1 : getsid(0), name);
    errno = ENAMETOOLONG;
    mutex->file = length <= NAME_MAX ? open_guarded(mutex->path, options) : -1;
    int error = errno;
    if (mutex->file < 0) {
        free(mutex);
        return error;
    }
    bool is_new = lock_existence(mutex->file, F_WRLCK);
    errno = ENOENT;
    bool is_ready = !is_new || ((options & MAY_CREATE) && !ftruncate(mutex->file, sizeof *mutex->shared));
    mutex->shared =
        is_ready ? mmap(NULL, sizeof *mutex->shared, PROT_READ | PROT_WRITE, MAP_SHARED, mutex->file, 0) : MAP_FAILED;
    error = errno;
    if (mutex->shared == MAP_FAILED) {
        pencil_close_named_mutex(mutex);
        return error;
    }
    if (is_new) initialize(mutex->shared);
    if (is_new && (options & STARTS_OWNED)) pencil_take_named_mutex(mutex, 0);
    lock_existence(mutex->file, F_RDLCK);
    flock(mutex->file, LOCK_UN);
    *opened = mutex;
    return is_new ? 0 : EEXIST;
}
