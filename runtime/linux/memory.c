// Memory on Linux.
#include "runtime/platform.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

// What the libraries, the stack and malloc are left of a limited address space, at the least.
enum { OTHER_ADDRESS_SPACE = 32 << 20 };

void *platform_reserve(size_t size) {
    void *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

size_t platform_address_space(void) {
    size_t size = (size_t)1 << 40;
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) || limit.rlim_cur >= size) return size;
    size = limit.rlim_cur / 8 * 7;
    return size > OTHER_ADDRESS_SPACE + OTHER_ADDRESS_SPACE / 4 ? size - OTHER_ADDRESS_SPACE : OTHER_ADDRESS_SPACE / 4;
}

// This is where RLIMIT_DATA bites. An allocation may come between a system call and the reading of its errno.
bool platform_commit(void *start, size_t size) {
    int saved_errno = errno;
    bool is_committed = mprotect(start, size, PROT_READ | PROT_WRITE) == 0;
    errno = saved_errno;
    return is_committed;
}

bool platform_commit_cards(uint8_t *cards, size_t size, size_t first) {
    (void)first;
    return platform_commit(cards, size);
}

void platform_discard(void *start, size_t size) {
    int saved_errno = errno;
    if (madvise(start, size, MADV_DONTNEED)) memset(start, 0, size); // Locked pages cannot be given back.
    errno = saved_errno;
}

void platform_prefer_large_pages(void *start, size_t size, bool prefers) {
    int saved_errno = errno;
    madvise(start, size, prefers ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    errno = saved_errno;
}

bool platform_begin_collection(void) { return false; }
void platform_end_collection(bool state) { (void)state; }
