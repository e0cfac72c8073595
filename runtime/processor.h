// Whether this processor can run the program.
#pragma once

#include "abi/image.h"

// If it lacks something, this names each such feature and ends the program.
void check_processor(CpuLevel level);
