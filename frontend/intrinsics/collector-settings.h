// Builds in what runtimeconfig.json says about the collector, in the form that the environment would give it.
#pragma once

#include "frontend/intrinsics/intrinsics.h"

// An intrinsic. runtime/linux/memory-limits.c gives the format of its result.
bool built_in_collector_settings(Builder *builder, Method *method, int detail);
