// How much memory there is, as .NET's settings for the collector define it. Each platform implements this.
#pragma once

#include <stdint.h>

// corlib-stubs/Collector/CollectorSettings.cs mirrors this.
typedef struct MemoryFacts {
    uint64_t total_bytes;        // Of the machine, or of the container.
    uint64_t hard_limit;         // On the heap. Zero for none.
    uint64_t used_bytes;         // Of that total, by any process.
    uint64_t high_percentage;    // From this share on, memory counts as short.
    uint64_t age_in_nanoseconds; // Of the process.
} MemoryFacts;

// The values of GCHeapHardLimit and its kin, in the order of the class library's GCHeapHardLimitInfo.
enum { HARD_LIMIT_COUNT = 8 };
#define LIMIT_NOT_GIVEN UINT64_MAX

// The class library's RefreshMemoryStatus.
typedef enum RefreshStatus { REFRESH_SUCCEEDED, REFRESH_TOO_LOW, REFRESH_INVALID } RefreshStatus;

void pencil_memory_facts(MemoryFacts *facts);
// Looks at the machine again, with these limits in place of the settings. Gives a RefreshStatus.
int32_t pencil_refresh_memory_limit(const uint64_t given[HARD_LIMIT_COUNT]);
// One of the collector's settings, by its name in the environment less `DOTNET_`.
uint64_t pencil_collector_setting(const char *name, uint64_t fallback);
