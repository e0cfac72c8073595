// A mutex with a name is a robust pthread mutex in a shared file, laid out as .NET lays it out, so that pencil's
// programs and .NET's can exclude each other. A process maps each once, however many handles it has to it.
#include "abi/image.h"
#include "runtime/linux/newer-calls.h"
#include "runtime/linux/threads/shared-files.h"

#include <errno.h>
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MAY_CREATE = 1, STARTS_OWNED = 2, IS_GLOBAL = 4, IS_FOR_ONE_USER = 8 }; // NamedMutexes.Options in the stubs.
enum { ABANDONED = 128, TIMED_OUT = 258 };
enum { KIND_MUTEX = 0, FILE_SIZE = 4096, NOBODY = -1 };

typedef struct SharedMutex {
    uint8_t kind, version;
    pthread_mutex_t lock;
    int32_t owner_process;
    int64_t owner_thread;
    bool is_abandoned; // By a thread that could still say so. The lock itself tells of one that could not.
} SharedMutex;

_Static_assert(offsetof(SharedMutex, lock) == 8 && offsetof(SharedMutex, is_abandoned) == 64, "as on .NET");

typedef struct NamedMutex {
    struct NamedMutex *next;
    SharedPlace place;
    SharedMutex *shared;
    int file; // -1 once the process has begun to exit.
    uint32_t handle_count;
    _Atomic pid_t owner; // The thread of this process that holds it, or zero.
    uint32_t depth;
} NamedMutex;

// musl lays a mutex out in another way than glibc, so a static program and another must refuse each other's.
static uint8_t format_version(void) { return pencil_image.is_static ? 0x81 : 1; }

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static NamedMutex *all;

// As on .NET, the wait goes by the time of day. A lock that takes another clock needs glibc 2.30.
static int lock_within(pthread_mutex_t *lock, int32_t milliseconds) {
    if (milliseconds < 0) return pthread_mutex_lock(lock);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t nanoseconds = now.tv_nsec + milliseconds * 1000000LL;
    struct timespec end = {now.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    return pthread_mutex_timedlock(lock, &end);
}

// Gives 0, ABANDONED or TIMED_OUT. A negative time has no end.
int32_t pencil_take_named_mutex(NamedMutex *mutex, int32_t milliseconds) {
    SharedMutex *shared = mutex->shared;
    pid_t self = linux_gettid();
    if (mutex->owner == self) {
        mutex->depth++;
        return 0;
    }
    int error = lock_within(&shared->lock, milliseconds);
    if (error && error != EOWNERDEAD) return TIMED_OUT;
    if (error) pthread_mutex_consistent(&shared->lock);
    bool was_abandoned = error || shared->is_abandoned;
    shared->is_abandoned = false;
    shared->owner_process = getpid();
    shared->owner_thread = self;
    mutex->owner = self;
    mutex->depth = 1;
    return was_abandoned ? ABANDONED : 0;
}

static void let_go(NamedMutex *mutex, bool is_abandoned) {
    mutex->shared->is_abandoned = is_abandoned;
    mutex->shared->owner_thread = mutex->shared->owner_process = NOBODY;
    mutex->owner = 0;
    pthread_mutex_unlock(&mutex->shared->lock);
}

// Says whether this thread owned it.
int32_t pencil_release_named_mutex(NamedMutex *mutex) {
    if (mutex->owner != linux_gettid()) return false;
    if (--mutex->depth == 0) let_go(mutex, false);
    return true;
}

static void close_file(NamedMutex *mutex) {
    if (mutex->file < 0) return;
    int guard = lock_shared_files(&mutex->place);
    close_shared_file(guard, &mutex->place, mutex->file);
    if (guard >= 0) unlock_shared_files(guard);
    mutex->file = -1;
}

// Only its owner can unlock a mutex, so one that has lost its last handle stays until that thread ends.
static void drop_unused(void) {
    for (NamedMutex **link = &all, *mutex; (mutex = *link);) {
        if (mutex->handle_count || mutex->owner) {
            link = &mutex->next;
            continue;
        }
        *link = mutex->next;
        close_file(mutex);
        munmap(mutex->shared, FILE_SIZE);
        free(mutex);
    }
}

void pencil_close_named_mutex(NamedMutex *mutex) {
    pthread_mutex_lock(&list_lock);
    if (--mutex->handle_count == 0 && mutex->owner == linux_gettid()) let_go(mutex, true);
    drop_unused();
    pthread_mutex_unlock(&list_lock);
}

// For a thread that is ending.
void pencil_abandon_named_mutexes(void) {
    pid_t self = linux_gettid();
    pthread_mutex_lock(&list_lock);
    for (NamedMutex *mutex = all; mutex; mutex = mutex->next)
        if (mutex->owner == self) let_go(mutex, true);
    drop_unused();
    pthread_mutex_unlock(&list_lock);
}

// The memory stays, since other threads may still be running.
static void close_files_at_exit(void) {
    pthread_mutex_lock(&list_lock);
    for (NamedMutex *mutex = all; mutex; mutex = mutex->next) close_file(mutex);
    pthread_mutex_unlock(&list_lock);
}

static void initialize(SharedMutex *shared) {
    *shared = (SharedMutex){KIND_MUTEX, format_version(), .owner_process = NOBODY, .owner_thread = NOBODY};
    pthread_mutexattr_t settings;
    pthread_mutexattr_init(&settings);
    pthread_mutexattr_settype(&settings, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutexattr_setpshared(&settings, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&settings, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&shared->lock, &settings);
}

// Gives 0 or an errno, which is EBADMSG for a file that holds something else.
static int map_file(NamedMutex *mutex, bool is_new) {
    struct stat status;
    if (is_new ? ftruncate(mutex->file, FILE_SIZE) : linux_fstat(mutex->file, &status)) return errno;
    if (!is_new && status.st_size < (off_t)sizeof(SharedMutex)) return EBADMSG;
    mutex->shared = mmap(NULL, FILE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, mutex->file, 0);
    if (mutex->shared == MAP_FAILED) return errno;
    if (is_new) initialize(mutex->shared);
    if (mutex->shared->kind == KIND_MUTEX && mutex->shared->version == format_version()) return 0;
    munmap(mutex->shared, FILE_SIZE);
    return EBADMSG;
}

// Gives 0 or an errno. A new mutex is set up, and taken if that is wanted, before another process can see it.
static int open_file(NamedMutex *mutex, int32_t options, bool *is_new) {
    int guard = lock_shared_files(&mutex->place);
    if (guard < 0) return errno;
    mutex->file = open_shared_file(guard, &mutex->place, options & MAY_CREATE, is_new);
    int error = mutex->file < 0 ? errno : map_file(mutex, *is_new);
    if (error && mutex->file >= 0) close_shared_file(guard, &mutex->place, mutex->file);
    if (!error && *is_new && (options & STARTS_OWNED)) pencil_take_named_mutex(mutex, 0);
    unlock_shared_files(guard);
    return error;
}

// Puts it first in the list. Gives 0 or an errno.
static int add_mutex(const SharedPlace *place, int32_t options, bool *is_new) {
    static bool closes_at_exit;
    if (!closes_at_exit) closes_at_exit = call_at_exit(close_files_at_exit) == 0;
    NamedMutex *mutex = calloc(1, sizeof *mutex);
    if (!mutex) return ENOMEM;
    mutex->next = all;
    mutex->place = *place;
    int error = open_file(mutex, options, is_new);
    if (error)
        free(mutex);
    else
        all = mutex;
    return error;
}

// Gives 0 for a new one, EEXIST for one that was there, or else an errno with no mutex.
int32_t pencil_open_named_mutex(const char *name, int32_t options, NamedMutex **opened) {
    SharedPlace place = shared_place(name, options & IS_FOR_ONE_USER, options & IS_GLOBAL);
    bool is_new = false;
    pthread_mutex_lock(&list_lock);
    NamedMutex *known = all;
    while (known && memcmp(&known->place, &place, sizeof place) != 0) known = known->next;
    int error = known ? 0 : add_mutex(&place, options, &is_new);
    if (!error) {
        *opened = known ? known : all;
        (*opened)->handle_count++;
    }
    pthread_mutex_unlock(&list_lock);
    return error ? error : is_new ? 0 : EEXIST;
}
