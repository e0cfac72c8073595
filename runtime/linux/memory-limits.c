// How large the heap may grow on Linux: by .NET's settings, the control group and the machine.
#include "runtime/memory-facts.h"

#include "runtime/collector/heap.h"
#include "runtime/linux/control-groups.h"
#include "runtime/linux/kernel-text.h"
#include "runtime/platform.h"
#include "runtime/threading.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <time.h>
#include <unistd.h>

enum { LEAST_CONTAINER_LIMIT = 20 << 20 };

// The indexes of the limits. Each of the last two stands for three: the heaps of small, large and pinned objects.
enum { WHOLE_BYTES, WHOLE_PERCENTAGE, PART_BYTES, PART_PERCENTAGE = PART_BYTES + 3 };

// Exported by the stubs: what runtimeconfig.json said, as "NAME=HEX" with a NUL after each, and one more at the end.
const char *pencil_built_in_settings(void);

// Both are found when first needed, under the heap's lock.
static uint64_t total_bytes, hard_limit;
static bool is_contained; // The total is less than the machine has.

// As on .NET, the environment wins over the program's configuration.
uint64_t pencil_collector_setting(const char *name, uint64_t fallback) {
    char variable[64];
    const char *value = NULL;
    for (int i = 0; i < 2 && !value; i++) {
        join_texts(variable, sizeof variable, i ? "COMPlus_" : "DOTNET_", name);
        value = getenv(variable);
    }
    for (const char *entry = pencil_built_in_settings(); *entry && !value; entry += strlen(entry) + 1) {
        const char *wanted = name, *found = entry;
        for (; *wanted && *wanted == *found; wanted++) found++;
        if (!*wanted && *found == '=') value = found + 1;
    }
    if (value) parse_number(value, 16, &fallback);
    return fallback;
}

static void read_limits(uint64_t limits[HARD_LIMIT_COUNT]) {
    static const char suffixes[HARD_LIMIT_COUNT][sizeof "SOHPercent"] = {
        "", "Percent", "SOH", "LOH", "POH", "SOHPercent", "LOHPercent", "POHPercent"};
    for (int i = 0; i < HARD_LIMIT_COUNT; i++) {
        char name[32];
        join_texts(name, sizeof name, "GCHeapHardLimit", suffixes[i]);
        limits[i] = pencil_collector_setting(name, 0);
    }
}

static uint64_t sum_of_three(const uint64_t *limits) { return limits[0] + limits[1] + limits[2]; }

// .NET limits three heaps separately. Here they are one, which may take their sum.
static void apply_limits(const uint64_t limits[HARD_LIMIT_COUNT]) {
    struct sysinfo machine = {0};
    sysinfo(&machine);
    uint64_t installed = machine.totalram * machine.mem_unit;
    total_bytes = pencil_collector_setting("GCTotalPhysicalMemory", 0);
    if (!total_bytes) total_bytes = group_memory_limit();
    is_contained = total_bytes < installed;
    if (!is_contained) total_bytes = installed;

    uint64_t percentage = sum_of_three(limits + PART_PERCENTAGE);
    hard_limit = sum_of_three(limits + PART_BYTES);
    if (!hard_limit && !percentage) {
        hard_limit = limits[WHOLE_BYTES];
        percentage = limits[WHOLE_PERCENTAGE];
    }
    if (!hard_limit && percentage < 100) hard_limit = total_bytes * percentage / 100;
    if (!hard_limit && is_contained) {
        hard_limit = total_bytes / 4 * 3;
        if (hard_limit < LEAST_CONTAINER_LIMIT) hard_limit = LEAST_CONTAINER_LIMIT;
    }
    heap.limit = hard_limit ? hard_limit : installed + machine.totalswap * machine.mem_unit;
}

// An allocation may come between a system call and the reading of its errno.
size_t platform_memory_limit(void) {
    int saved_errno = errno;
    uint64_t limits[HARD_LIMIT_COUNT];
    read_limits(limits);
    apply_limits(limits);
    errno = saved_errno;
    return heap.limit;
}

static uint64_t machine_memory_use(void) {
    uint64_t total = 0, available = 0; // In kB.
    read_labelled_number("/proc/meminfo", "MemTotal:", 0, &total);
    read_labelled_number("/proc/meminfo", "MemAvailable:", 0, &available);
    return (total - available) * 1024;
}

// .NET leaves a tenth of memory free, and on a machine of 80 GB or more between 3 and 10 in 100, by its processors.
static uint64_t default_high_percentage(void) {
    if (total_bytes < (uint64_t)80 << 30) return 90;
    int spare = 3 + 47 / get_nprocs();
    return spare < 10 ? (uint64_t)(100 - spare) : 90;
}

// See proc(5). The start time is the twentieth field after the command's name, in ticks since the machine started.
static bool take_start_time(char *line, void *ticks) {
    enum { START_FIELD = 20 };
    const char *field = strrchr(line, ')');
    for (int i = 0; field && i < START_FIELD; i++) field = strchr(field + 1, ' ');
    return field && parse_number(field, 10, ticks);
}

static uint64_t process_age_in_nanoseconds(void) {
    enum { NANOSECONDS_PER_SECOND = 1000000000 };
    uint64_t ticks;
    struct timespec now;
    if (!find_line("/proc/self/stat", take_start_time, &ticks) || clock_gettime(CLOCK_BOOTTIME, &now)) return 0;
    uint64_t start = ticks * (NANOSECONDS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
    return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec - start;
}

void pencil_memory_facts(MemoryFacts *facts) {
    lock_heap();
    heap_limit();
    *facts = (MemoryFacts){.total_bytes = total_bytes, .hard_limit = hard_limit};
    unlock_heap();
    facts->age_in_nanoseconds = process_age_in_nanoseconds();
    facts->used_bytes = is_contained ? group_memory_use() : NO_GROUP_VALUE;
    if (facts->used_bytes == NO_GROUP_VALUE) facts->used_bytes = machine_memory_use();
    if (facts->used_bytes > facts->total_bytes) facts->used_bytes = facts->total_bytes;
    uint64_t percentage = pencil_collector_setting("GCHighMemPercent", 0);
    facts->high_percentage = !percentage ? default_high_percentage() : percentage < 99 ? percentage : 99;
}

// The heaps of small and large objects both need a limit, if any of the three has one.
static bool are_valid(const uint64_t limits[HARD_LIMIT_COUNT]) {
    if (sum_of_three(limits + PART_BYTES)) return limits[PART_BYTES] && limits[PART_BYTES + 1];
    uint64_t percentage = sum_of_three(limits + PART_PERCENTAGE);
    return !percentage || (percentage < 100 && limits[PART_PERCENTAGE] && limits[PART_PERCENTAGE + 1]);
}

int32_t pencil_refresh_memory_limit(const uint64_t given[HARD_LIMIT_COUNT]) {
    uint64_t limits[HARD_LIMIT_COUNT];
    read_limits(limits);
    for (int i = 0; i < HARD_LIMIT_COUNT; i++)
        if (given[i] != LIMIT_NOT_GIVEN) limits[i] = given[i];
    if (!are_valid(limits)) return REFRESH_INVALID;
    lock_heap();
    heap_limit();
    uint64_t old_hard_limit = hard_limit, old_limit = heap.limit;
    apply_limits(limits);
    bool is_too_low = heap.limit < heap.taken_count * BLOCK_SIZE;
    if (is_too_low) {
        hard_limit = old_hard_limit;
        heap.limit = old_limit;
    }
    unlock_heap();
    return is_too_low ? REFRESH_TOO_LOW : REFRESH_SUCCEEDED;
}
