// What instrumented programs have counted, by the names of methods. docs/profiles.md has the format.
#pragma once

#include "base/diagnostics.h"
#include "ir/function.h"

typedef struct BranchCounts {
    Condition condition;
    uint64_t counts[2]; // Where it held, and where it did not.
} BranchCounts;

typedef struct TargetCount {
    const char *name; // Of a type for a virtual call, and otherwise of a method.
    uint64_t count;
} TargetCount;

typedef struct CallCounts {
    uint64_t total;
    VECTOR(TargetCount) targets;
} CallCounts;

typedef struct MethodCounts {
    uint64_t runs;
    uint64_t busiest; // The most that it, or any one of its branches, has run.
    Map branches;     // BranchCounts, by branch_key.
    Map calls;        // CallCounts, by CIL offset.
} MethodCounts;

// It starts zeroed but for its arena.
typedef struct Profile {
    Arena *arena;
    BytesMap by_name;
    VECTOR(MethodCounts *) methods;
    StringList late_recipes; // See frontend/load/recipes.h.
    BytesMap known_recipes;
} Profile;

// Adds the counts of all runs in the text to the profile. It changes the text, and keeps nothing of it.
void read_profile(Profile *profile, const char *path, char *text, Diagnostics *diagnostics);

static inline uint64_t branch_key(uint32_t cil_offset, Condition condition) {
    return (uint64_t)cil_offset * CONDITION_COUNT + condition;
}

// As method_name and type_name give them, but fit for the end of a line.
const char *name_in_profile(Arena *arena, const char *name);

// Both of these take a complete program, before it is optimised.
// Makes it count what it does, and write a profile at its end: to `default_file`, unless it is told another.
void instrument_program(Program *program, const char *default_file);
// Gives its methods their runs and its branches their odds, and calls the likely targets of hot calls directly.
// It gives false, and changes nothing, if the profile has no method of the program but the class library's.
bool apply_profile(Program *program, const Profile *profile, bool guards_calls);
