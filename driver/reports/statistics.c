#include "driver/reports/statistics.h"

#include <elf.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

static void print_phases(const PhaseTimeList *phases) {
    double total = 0;
    fprintf(stderr, "%-26s %10s\n", "Phase", "ms");
    FOR_EACH (phase, phases) {
        fprintf(stderr, "  %-24s %10.1f\n", phase.name, phase.seconds * 1e3);
        total += phase.seconds;
    }
    fprintf(stderr, "  %-24s %10.1f\n", "total", total * 1e3);
}

static void print_passes(const PassStatistics *statistics) {
    fprintf(stderr, "\n%-26s %10s %10s %10s %14s\n", "Pass, on all threads", "ms", "runs", "changes", "instructions");
    for (uint32_t i = 0; pipeline_pass(i); i++) {
        const PassStatistics *pass = &statistics[i];
        if (!pass->run_count) continue;
        fprintf(stderr, "  %-24s %10.1f %10" PRIu64 " %10" PRIu64 " %+14" PRId64 "\n", pipeline_pass(i)->name,
                (double)pass->nanoseconds / 1e6, pass->run_count, pass->change_count, -pass->removed_count);
    }
}

static void print_figure(const char *name, uint64_t figure) {
    fprintf(stderr, "  %-24s %10" PRIu64 "\n", name, figure);
}

static void print_counts(const Program *program, uint32_t assembly_count) {
    fputs("\nCounts\n", stderr);
    print_figure("assemblies read", assembly_count);
    if (program->is_open) print_figure("assemblies carried", program->cargo_shares.count);
    print_figure("methods seen", program->methods.count);
    print_figure("methods reached", program->reached.count);
    print_figure("types seen", program->types.count);
    print_figure("types constructed", program->constructed.count);
    print_figure("virtual selectors", program->selectors.count);
}

// The bytes of the file that are loaded with exactly these permissions.
static uint64_t loaded_size(const Buffer *executable, uint32_t permissions) {
    Elf64_Ehdr header;
    memcpy(&header, executable->bytes, sizeof header);
    uint64_t size = 0;
    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        memcpy(&segment, executable->bytes + header.e_phoff + i * sizeof segment, sizeof segment);
        if (segment.p_type == PT_LOAD && segment.p_flags == permissions) size += segment.p_filesz;
    }
    return size;
}

static void print_sizes(const Program *program, const Buffer *executable) {
    fprintf(stderr, "\n%-26s %10s\n", "Sizes", "bytes");
    if (executable->size) {
        print_figure("code", loaded_size(executable, PF_R | PF_X));
        print_figure("read-only data", loaded_size(executable, PF_R));
        if (program->cargo) print_figure("  carried assemblies", program->cargo->size);
        print_figure("writable data", loaded_size(executable, PF_R | PF_W));
        print_figure("whole file", executable->size);
    }
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) == 0) print_figure("pencil's peak memory", (uint64_t)usage.ru_maxrss * 1024);
}

void print_statistics(const Statistics *statistics) {
    print_phases(&statistics->phases);
    print_passes(statistics->passes);
    print_counts(statistics->program, statistics->assembly_count);
    print_sizes(statistics->program, statistics->executable);
    if (statistics->opening) fprintf(stderr, "\nThe program is open, as %s\n", statistics->opening);
}
