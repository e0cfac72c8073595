// String literals, and the strings that the program interns while it runs.
#pragma once

#include "frontend/import/builder.h"

// `ldstr`. The text is `length` UTF-16 units at any alignment.
void import_literal(Builder *builder, const void *text, uint32_t length);
// For the late compiler. Gives a static for the caller to fill in, which each later `ldstr` of this text reads.
Data *intern_at_run_time(Frontend *frontend, const void *text, uint32_t length);
