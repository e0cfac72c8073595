// The tree of sizes as text. Each appends to a buffer, whose arena it also uses.
#pragma once

#include "driver/reports/sizes.h"
#include "driver/support/terminal.h"

// The largest assemblies, namespaces and types.
void print_largest_parts(Buffer *text, const SizeNode *root, const Palette *palette);
// Those, and the members, that have changed the most since the report at `earlier_path`.
void print_largest_changes(Buffer *text, const SizeNode *root, const char *earlier_path, const Palette *palette);
