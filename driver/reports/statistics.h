// The report of --stats.
#pragma once

#include "base/buffer.h"
#include "opt/pipeline.h"

typedef struct PhaseTime {
    const char *name;
    double seconds;
} PhaseTime;

typedef VECTOR(PhaseTime) PhaseTimeList;

typedef struct Statistics {
    PhaseTimeList phases;         // Those that have run.
    const PassStatistics *passes; // One for each pass of the pipeline.
    uint32_t assembly_count;
    const Program *program;
    const Buffer *executable; // Empty if no code was generated.
    const char *opening;      // As in Findings.
} Statistics;

// On standard error.
void print_statistics(const Statistics *statistics);
