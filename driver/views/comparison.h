// Compares a method in two builds, for `pencil ir --against`. The numbers of temporaries, slots and blocks shift with
// the slightest change, so lines count as the same if they differ only by one renumbering of the whole listing.
#pragma once

#include "driver/views/diff.h"
#include "driver/views/history.h"

typedef struct Comparison {
    const char *name;         // Of the stage, or null for the IR that the back end gets.
    const Stage *own, *other; // Either is null if its build has no such stage.
    Diff diff;                // From the own to the other. It is empty unless both are there.
    bool differs;
} Comparison;

typedef VECTOR(Comparison) ComparisonList;

// Of the stages that the options ask for. Empty if the history has no counterpart.
ComparisonList compare_builds(const History *history, const Options *options, Arena *arena);
// Gives each history of `own` its counterpart, and appends those that only the other build has.
void pair_histories(HistoryList *own, const HistoryList *other, const Options *options, Arena *arena);
