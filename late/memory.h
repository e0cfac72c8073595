// The memory that late code, descriptors and statics lie in. All of it is within a Relative's reach of the image and of
// the rest. Only the work of a request may allocate. When there is no more, the program ends with a message.
#pragma once

#include "late/late.h"

// Zeroed, writable, aligned to at least 8, and never freed.
void *late_allocate(size_t size, size_t alignment);
// The same, but the collector takes any word of it for a reference.
void *late_allocate_roots(size_t size, size_t alignment);
