// The C header that goes beside a library.
#pragma once

#include "driver/compilation.h"
#include "driver/support/files.h"

// For libx.so.1 or libx.o it is libx.h. There is none for an executable, or for an output such as /dev/null.
StagedFile stage_header(Compilation *compilation);
