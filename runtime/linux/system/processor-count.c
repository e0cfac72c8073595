#include "runtime/linux/system/processor-count.h"

#include "runtime/linux/control-groups.h"
#include "runtime/linux/kernel-text.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_PROCESSORS = 0xFFFF };

int32_t pencil_processor_count(void) {
    const char *setting = getenv("DOTNET_PROCESSOR_COUNT");
    uint64_t chosen = 0;
    if (setting) parse_number(setting, 10, &chosen);
    long count = chosen < INT_MAX ? (long)chosen : INT_MAX;
    if (count > 0 && count <= MOST_PROCESSORS) return (int32_t)count;
    cpu_set_t allowed;
    count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
    uint64_t limit = group_processor_limit();
    return (int32_t)(limit < (uint64_t)count ? (long)limit : count);
}

int32_t SystemNative_SchedGetCpu(void) { return sched_getcpu(); }
