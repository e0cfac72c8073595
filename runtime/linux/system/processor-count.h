// How many processors the program may use: the least of its affinity mask and its control group's quota, unless
// DOTNET_PROCESSOR_COUNT says otherwise.
#pragma once

#include <stdint.h>

int32_t pencil_processor_count(void);
