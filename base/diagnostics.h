// What pencil has to tell the user about the input.
//
// The first error is kept and later ones are dropped. So a reader reports a fault, carries on with a harmless value,
// and leaves it to the loops above it to notice and stop.
#pragma once

#include "base/vector.h"

typedef struct Diagnostics {
    Arena *arena;
    const char *error;
    StringList warnings;
} Diagnostics;

void report_error(Diagnostics *diagnostics, const char *format, ...) __attribute__((format(printf, 2, 3)));
