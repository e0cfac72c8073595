// How many processors the program may use: the least of its affinity mask and its control group's quota, unless
// DOTNET_PROCESSOR_COUNT says otherwise.
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_PROCESSORS = 0xFFFF };

static bool read_text(const char *path, char *text, size_t capacity) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    ssize_t length = read(file, text, capacity - 1);
    close(file);
    if (length <= 0) return false;
    text[length] = '\0';
    return true;
}

// Zero stands for no limit, here and below.
static long processors_for(long quota, long period) {
    return quota > 0 && period > 0 ? (quota + period - 1) / period : 0;
}

// Version 2 of control groups. The file holds the quota, or "max", and then the period.
static long unified_limit(void) {
    char groups[PATH_MAX];
    if (!read_text("/proc/self/cgroup", groups, sizeof groups) || strncmp(groups, "0::", 3) != 0) return 0;
    char path[PATH_MAX + 32];
    (void)snprintf(path, sizeof path, "/sys/fs/cgroup%.*s/cpu.max", (int)strcspn(groups + 3, "\n"), groups + 3);
    char text[64];
    if (!read_text(path, text, sizeof text)) return 0;
    char *rest;
    long quota = strtol(text, &rest, 10);
    return processors_for(quota, strtol(rest, NULL, 10));
}

// Version 1, where a container has its own group mounted at the root.
static long legacy_limit(void) {
    char quota[32];
    char period[32];
    if (!read_text("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", quota, sizeof quota) ||
        !read_text("/sys/fs/cgroup/cpu/cpu.cfs_period_us", period, sizeof period))
        return 0;
    return processors_for(strtol(quota, NULL, 10), strtol(period, NULL, 10));
}

int32_t pencil_processor_count(void) {
    const char *setting = getenv("DOTNET_PROCESSOR_COUNT");
    long count = setting ? strtol(setting, NULL, 10) : 0;
    if (count > 0 && count <= MOST_PROCESSORS) return (int32_t)count;
    cpu_set_t allowed;
    count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
    long limit = unified_limit();
    if (!limit) limit = legacy_limit();
    return (int32_t)(limit && limit < count ? limit : count);
}

int32_t SystemNative_SchedGetCpu(void) { return sched_getcpu(); }
