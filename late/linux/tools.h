// Tells gdb and perf of late code.
#pragma once

#include <stdbool.h>

// Whether the user has asked for perf's map, and may have it.
bool wants_perf_map(void);
