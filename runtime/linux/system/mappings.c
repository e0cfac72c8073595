// Files that are mapped into memory.
#include "runtime/linux/system/system-call.h"

#include <fcntl.h>
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAPPING_ANONYMOUS = 0x10, FLUSH_ASYNCHRONOUSLY = 0x1, FLUSH_SYNCHRONOUSLY = 0x2, FLUSH_INVALIDATING = 0x10 };
enum { ADVICE_DO_NOT_FORK = 1 };

_Static_assert(PROT_READ == 1 && PROT_WRITE == 2 && PROT_EXEC == 4, "Interop.Sys.MemoryMappedProtections");
_Static_assert(MAP_SHARED == 1 && MAP_PRIVATE == 2, "Interop.Sys.MemoryMappedFlags");

void *SystemNative_MMap(void *address, size_t size, int32_t protection, int32_t flags, intptr_t file, int64_t offset) {
    int native = (flags & (MAP_SHARED | MAP_PRIVATE)) | (flags & MAPPING_ANONYMOUS ? MAP_ANONYMOUS : 0);
    void *start = mmap(address, size, protection, native, (int)file, offset);
    return start == MAP_FAILED ? NULL : start;
}

int32_t SystemNative_MUnmap(void *start, size_t size) { return munmap(start, size); }

int32_t SystemNative_MSync(void *start, size_t size, int32_t flags) {
    return msync(start, size,
                 (flags & FLUSH_ASYNCHRONOUSLY ? MS_ASYNC : 0) | (flags & FLUSH_SYNCHRONOUSLY ? MS_SYNC : 0) |
                     (flags & FLUSH_INVALIDATING ? MS_INVALIDATE : 0));
}

int32_t SystemNative_MAdvise(void *start, size_t size, int32_t advice) {
    return madvise(start, size, advice == ADVICE_DO_NOT_FORK ? MADV_DONTFORK : -1);
}

intptr_t SystemNative_MemfdCreate(const char *name, int32_t is_read_only) {
    int file = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file < 0 || !is_read_only || fcntl(file, F_ADD_SEALS, F_SEAL_WRITE) == 0) return file;
    close(file);
    return -1;
}

int32_t SystemNative_IsMemfdSupported(void) {
    intptr_t file = SystemNative_MemfdCreate("", 0);
    return file >= 0 && close((int)file) == 0;
}

intptr_t SystemNative_ShmOpen(const char *name, int32_t flags, int32_t mode) {
    return shm_open(name, native_open_flags(flags), (mode_t)mode);
}

int32_t SystemNative_ShmUnlink(const char *name) { return shm_unlink(name); }
