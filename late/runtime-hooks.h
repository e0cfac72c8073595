// The table through which the runtime reaches the late compiler.
#pragma once

#include "runtime/late-runtime.h"

extern LateRuntime pencil_late_runtime;
