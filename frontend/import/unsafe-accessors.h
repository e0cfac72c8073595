// The bodies of extern methods that are marked [UnsafeAccessor]: each reaches a member whatever its access.
#pragma once

#include "frontend/import/builder.h"

// Returns false, having built nothing, if the method has no such attribute.
bool build_unsafe_accessor(Builder *builder);
