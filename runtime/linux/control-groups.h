// The control group that the process is in, in version 1 or 2. See cgroups(7).
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_GROUP_VALUE UINT64_MAX

typedef struct ControlGroup {
    char folder[PATH_MAX];
    size_t top_length; // Of the start of `folder` where its hierarchy is mounted.
    bool is_version_2;
} ControlGroup;

// `controller` is "memory" or "cpu". Returns false if the process has no such group that it can see.
bool find_control_group(const char *controller, ControlGroup *group);

// The least limit of the process's group and of those above it, or NO_GROUP_VALUE.
uint64_t group_memory_limit(void);
// What the group uses, less the cached files that the kernel would drop first. NO_GROUP_VALUE if it is unknown.
uint64_t group_memory_use(void);
// The group's quota of time, in whole processors rounded up, or NO_GROUP_VALUE.
uint64_t group_processor_limit(void);
