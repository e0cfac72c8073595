// What a program that is built with --instrument holds, and the profile that it writes. docs/profiles.md has the
// format.
#pragma once

#include <stdint.h>

#define PROFILE_HEADING "pencil-profile"
#define PROFILE_VERSION "1"
#define START_PROFILE_SYMBOL "pencil_start_profile" // Takes the ProfilePlan.
#define COUNT_TARGET_SYMBOL "pencil_count_target"   // Takes a CallCounters, and a descriptor or the address of code.

enum { COUNTED_TARGETS = 6 };

typedef struct CallCounters {
    uint64_t total;
    struct {
        uint64_t address, count;
    } targets[COUNTED_TARGETS];
} CallCounters;

typedef struct TargetName {
    uint64_t address;
    const char *name;
} TargetName;

typedef struct ProfilePlan {
    // The profile's lines without their counts. Each takes its counters in turn: a `method` one word, a `branch` a word
    // for its second successor and one for its first, and a `call` a CallCounters.
    const char *lines;
    uint64_t *counters;
    const char *default_file;
    uint64_t name_count;
    TargetName names[];
} ProfilePlan;
