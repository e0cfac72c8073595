// Memory on Linux, and the limits on it.
#include "runtime/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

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

void platform_discard(void *start, size_t size) {
    int saved_errno = errno;
    if (madvise(start, size, MADV_DONTNEED)) memset(start, 0, size); // Locked pages cannot be given back.
    errno = saved_errno;
}

void platform_prefer_large_pages(void *start, size_t size) { madvise(start, size, MADV_HUGEPAGE); }

bool platform_begin_collection(void) { return false; }
void platform_end_collection(bool state) { (void)state; }

// The text is empty if the file cannot be read.
static void read_text(const char *path, char *text, size_t capacity) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? 0 : read(file, text, capacity - 1);
    text[size < 0 ? 0 : size] = '\0';
    if (file >= 0) close(file);
}

// The least limit of a control group and those above it. A container may see only the top of the path.
static size_t least_group_limit(const char *root, char *group, const char *file_name) {
    size_t least = SIZE_MAX;
    for (;;) {
        char path[PATH_MAX], text[32], *end;
        if (snprintf(path, sizeof path, "%s%s/%s", root, group, file_name) < (int)sizeof path) {
            read_text(path, text, sizeof text);
            size_t limit = strtoull(text, &end, 10);
            if (end != text && limit < least) least = limit;
        }
        char *slash = strrchr(group, '/');
        if (!slash) return least;
        *slash = '\0';
    }
}

// See cgroups(7). A line is "0::PATH" for version 2, and "N:memory:PATH" for version 1.
static size_t control_group_limit(void) {
    char text[4096], *rest;
    read_text("/proc/self/cgroup", text, sizeof text);
    size_t least = SIZE_MAX;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        char *memory = strstr(line, ":memory:");
        size_t limit = SIZE_MAX;
        if (memory)
            limit = least_group_limit("/sys/fs/cgroup/memory", memory + strlen(":memory:"), "memory.limit_in_bytes");
        else if (strncmp(line, "0::", 3) == 0)
            limit = least_group_limit("/sys/fs/cgroup", line + 3, "memory.max");
        if (limit < least) least = limit;
    }
    return least;
}

static size_t find_memory_limit(void) {
    const char *setting = getenv("DOTNET_GCHeapHardLimit");
    size_t limit = setting ? strtoull(setting, NULL, 16) : 0;
    if (limit) return limit;
    limit = control_group_limit() / 4 * 3; // As on dotnet.
    struct sysinfo machine;
    if (sysinfo(&machine)) return limit;
    size_t installed = (machine.totalram + machine.totalswap) * machine.mem_unit;
    return installed < limit ? installed : limit;
}

size_t platform_memory_limit(void) {
    int saved_errno = errno;
    size_t limit = find_memory_limit();
    errno = saved_errno;
    return limit;
}
