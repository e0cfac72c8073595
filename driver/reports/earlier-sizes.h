// Reads what `pencil size --format json` wrote for an earlier build, to compare with.
#pragma once

#include "base/diagnostics.h"
#include "driver/reports/sizes.h"

// Adds the report's parts to the tree as `earlier_bytes`, in the diagnostics' arena. Returns false after an error.
bool read_earlier_sizes(SizeNode *root, const char *path, Diagnostics *diagnostics);
