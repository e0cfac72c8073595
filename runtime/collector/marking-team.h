// Lets the other processors help to mark a large heap.
#pragma once

#include "runtime/collector/scanning.h"

// Starts the helpers, once. That takes the C library's locks, so no thread may be stopped. Says whether there are any.
bool marking_team_start(void);
// Scans until the marker's stack is empty, or until the deadline in platform_nanoseconds. The helpers' stacks are in
// the given room. What they have not finished is on the marker's stack afterwards.
void marking_team_drain(Marker *marker, Object **room, size_t room_count, uint64_t deadline);
