#include "runtime/processor.h"

#include "runtime/exceptions/traces.h"
#include "runtime/platform.h"

#include <cpuid.h>

// The registers that say what a processor has.
typedef enum Report { BASIC, STRUCTURED, EXTENDED, SAVED_STATE, REPORT_COUNT } Report;

typedef struct Feature {
    char name[12];
    uint8_t report;
    uint8_t bit;
} Feature;

enum { OSXSAVE_BIT = 27 };

// The x86-64-v3 level of the System V ABI.
static const Feature features[] = {
    {"SSE3", BASIC, 0},      {"SSSE3", BASIC, 9},   {"FMA", BASIC, 12},      {"CMPXCHG16B", BASIC, 13},
    {"SSE4.1", BASIC, 19},   {"SSE4.2", BASIC, 20}, {"MOVBE", BASIC, 22},    {"POPCNT", BASIC, 23},
    {"AVX", BASIC, 28},      {"F16C", BASIC, 29},   {"BMI1", STRUCTURED, 3}, {"AVX2", STRUCTURED, 5},
    {"BMI2", STRUCTURED, 8}, {"LAHF", EXTENDED, 0}, {"LZCNT", EXTENDED, 5},  {"OSXSAVE", SAVED_STATE, 2},
};

static void read_reports(unsigned reports[REPORT_COUNT]) {
    unsigned a, b, c, d;
    __cpuid(1, a, b, reports[BASIC], d);
    __cpuid(0x80000001, a, b, reports[EXTENDED], d);
    __get_cpuid_count(7, 0, &a, &reports[STRUCTURED], &c, &d);
    if (reports[BASIC] >> OSXSAVE_BIT & 1) __asm__("xgetbv" : "=a"(reports[SAVED_STATE]), "=d"(d) : "c"(0));
}

void check_processor(CpuLevel level) {
    if (level == CPU_BASELINE) return;
    unsigned reports[REPORT_COUNT] = {0};
    read_reports(reports);
    bool lacks_any = false;
    for (const Feature *feature = features; feature < features + sizeof features / sizeof *features; feature++) {
        if (reports[feature->report] >> feature->bit & 1) continue;
        write_error(lacks_any ? ", " : "This processor lacks ");
        write_error(feature->name);
        lacks_any = true;
    }
    if (!lacks_any) return;
    write_error(". Build the program with --cpu baseline to run it here.\n");
    platform_exit(1);
}
