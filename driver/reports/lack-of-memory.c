#include "driver/reports/lack-of-memory.h"

#include <stdio.h>

#include "driver/support/terminal.h"

enum { TABLE_SIZE = 1 << 14, SHOWN_FAMILIES = 5 };

// The instances of a generic type's methods, or of one generic method of another type.
typedef struct Family {
    const Type *owner;
    const char *method; // Null for a generic type.
    uint32_t count;
} Family;

// The arena's handler gets no context, and can allocate nothing.
static struct {
    const char *input, *phase;
    const Program *program;
    Family families[TABLE_SIZE];
} watched;

// A family that finds the table full is passed over.
static void count_in_family(const Method *method) {
    enum { LONGEST_SEARCH = 64 };
    Family wanted = {method->owner->definition, NULL, 0};
    if (!wanted.owner && !method->arguments.count) return;
    if (!wanted.owner) wanted = (Family){method->owner, method->name, 0};
    uint64_t hash = hash_combine(wanted.owner->id, (uintptr_t)wanted.method);
    for (uint32_t step = 0; step < LONGEST_SEARCH; step++) {
        Family *family = &watched.families[(hash + step) % TABLE_SIZE];
        if (!family->count) *family = wanted;
        if (family->owner != wanted.owner || family->method != wanted.method) continue;
        family->count++;
        return;
    }
}

static void print_owner(const Type *type) {
    if (type->enclosing) print_owner(type->enclosing);
    const char *before = type->enclosing || !type->name_space ? "" : type->name_space;
    fprintf(stderr, "%s%s%s", before, type->enclosing || *before ? "." : "", type->name);
}

static void print_largest_families(void) {
    for (int i = 0; i < SHOWN_FAMILIES; i++) {
        Family *largest = watched.families;
        for (Family *family = watched.families; family < watched.families + TABLE_SIZE; family++)
            if (family->count > largest->count) largest = family;
        if (!largest->count) return;
        fprintf(stderr, "%s    %7u  ", i ? "" : "    The generic families with the most of them:\n", largest->count);
        print_owner(largest->owner);
        fprintf(stderr, "%s%s\n", largest->method ? "." : "", largest->method ? largest->method : "");
        largest->count = 0;
    }
}

// A second thread that runs out waits at the lock, until the first has ended the process.
static void explain(void) {
    flockfile(stderr);
    const Program *program = watched.program;
    fprintf(stderr, "%spencil: error: %s: out of memory while %s, with %u methods reached\n",
            can_redraw(stderr) ? WIPE_LINE : "", watched.input, watched.phase, program->reached.count);
    FOR_EACH (method, &program->reached) count_in_family(method);
    print_largest_families();
}

void watch_memory(const char *input, const char *phase, const Program *program) {
    watched.input = input;
    watched.phase = phase;
    watched.program = program;
    explain_lack_of_memory = program ? explain : NULL;
}
