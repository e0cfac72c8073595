// The late compiler's platform on Linux.
#include "late/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "abi/image.h"
#include "late/linux/tools.h"
#include "runtime/platform.h"
#include "runtime/threading.h"

enum {
    PAGE_BYTES = 4096,
    STEP_BYTES = 4 << 20,
    MOST_SPACE_BYTES = 512 << 20,
    FARTHEST_BYTES = 1 << 30, // From the image's tables. The image itself may take the rest of a Relative's reach.
    MOST_STACK_BYTES = 64 << 20,
    GUARD_BYTES = 64 << 10,
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int saved_errno;

// A limit on the address space is mostly the heap's.
static size_t share_of_address_space(size_t most, size_t divisor) {
    size_t share = platform_address_space() / divisor / STEP_BYTES * STEP_BYTES;
    return share < STEP_BYTES ? STEP_BYTES : share < most ? share : most;
}

static bool reserve_at(uintptr_t address, size_t size) {
    void *start = mmap((void *)address, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start != MAP_FAILED && (uintptr_t)start != address) munmap(start, size);
    return (uintptr_t)start == address;
}

// The space below an executable is free, and malloc's grows upwards from above it. A library takes what it finds.
uint8_t *late_platform_reserve(size_t *size) {
    uintptr_t image = (uintptr_t)&pencil_image / STEP_BYTES * STEP_BYTES;
    for (*size = share_of_address_space(MOST_SPACE_BYTES, 16); *size >= STEP_BYTES; *size /= 2) {
        for (size_t gap = MOST_SPACE_BYTES / 4; gap + *size <= FARTHEST_BYTES; gap += *size / 2) {
            if (image > gap + *size && reserve_at(image - gap - *size, *size)) return (uint8_t *)(image - gap - *size);
            if (reserve_at(image + gap, *size)) return (uint8_t *)(image + gap);
        }
    }
    *size = 0;
    return NULL;
}

static uint8_t *map_code_without_file(uint8_t *start, size_t size) {
    int flags = MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
    if (mmap(start, size, PROT_READ | PROT_EXEC, flags, -1, 0) == MAP_FAILED) return NULL;
    void *writable = mremap(start, 0, size, MREMAP_MAYMOVE);
    return writable != MAP_FAILED && mprotect(writable, size, PROT_READ | PROT_WRITE) == 0 ? writable : NULL;
}

// A file in memory works under more emulators, but perf reads its map only for code that has no file.
uint8_t *late_platform_map_code(uint8_t *start, size_t *size) {
    uint8_t *anonymous = wants_perf_map() ? map_code_without_file(start, *size) : NULL;
    if (anonymous) return anonymous;
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < *size)
        *size = limit.rlim_cur / PAGE_BYTES * PAGE_BYTES;
    int file = memfd_create("pencil-late-code", MFD_CLOEXEC);
    if (file < 0) return map_code_without_file(start, *size);
    void *writable = MAP_FAILED;
    if (ftruncate(file, (off_t)*size) == 0 &&
        mmap(start, *size, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED)
        writable = mmap(NULL, *size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return writable == MAP_FAILED ? NULL : writable;
}

void *late_platform_new_stack(void) {
    size_t size = share_of_address_space(MOST_STACK_BYTES, 32);
    uint8_t *start = platform_reserve(size);
    return start && platform_commit(start + GUARD_BYTES, size - GUARD_BYTES) ? start + size : NULL;
}

void late_platform_lock(void) {
    int error = errno;
    pthread_mutex_lock(&mutex);
    saved_errno = error;
}

void late_platform_unlock(void) {
    int error = saved_errno;
    pthread_mutex_unlock(&mutex);
    errno = error;
}

static int log_file(void) {
    static bool is_opened;
    static int file = -1;
    if (is_opened) return file;
    is_opened = true;
    const char *path = secure_getenv("PENCIL_LATE_LOG");
    if (!path || !*path) return file;
    file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file < 0) dprintf(STDERR_FILENO, "PENCIL_LATE_LOG: %s: %m\n", path);
    return file;
}

bool late_platform_logs(void) { return log_file() >= 0; }

void late_platform_log(const char *name, const void *code, size_t size, uint64_t nanoseconds) {
    (void)code;
    dprintf(log_file(), "%8.3f ms %6zu bytes  %s\n", (double)nanoseconds / 1e6, size, name);
}
