// After a failed assert or a fault in pencil itself, says where it happened and what to do. The process still ends by
// the signal, so a debugger or a core file shows the place.
#pragma once

#include "driver/options.h"

// The options must last as long as the process.
void report_crashes(const Options *options);
