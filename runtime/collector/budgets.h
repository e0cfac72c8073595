// Decides when each kind of collection is due, and how long a slice may take. docs/runtime.md has the rules.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LEAST_YOUNG_BUDGET = 512 << 10,
    MOST_YOUNG_BUDGET = 32 << 20,
    LEAST_OLD_GROWTH = 8 << 20,
    LEAST_SLICE_NANOSECONDS = 3000000
};

bool is_full_due(void);
// Whether marking all of the heap is worth the other processors' help, and whether it is too long for one pause.
bool is_worth_a_team(void);
bool is_worth_slicing(void);
// When a slice that begins now should end, if the young collection before it has added so many old bytes and taken so
// long.
uint64_t slice_deadline(size_t promoted_bytes, uint64_t young_nanoseconds);

// `work` is that of marking_work, and `stopped_count` threads were running.
void set_young_budget(size_t work, size_t stopped_count, uint64_t start_time, bool is_slicing);
void set_old_budget(void);
// Keeps what will be wanted again before the next full collection.
void give_memory_back(void);
