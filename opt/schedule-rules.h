// Checks an order of stages against what each pass needs, makes and breaks, and against the rules of order.
// tests/opt/schedule-test.c holds every route of the pipeline to it.
#pragma once

#include "opt/schedule.h"

// `route` ends with null. Returns null, or a sentence in `scratch` about the first fault.
const char *find_route_fault(const Stage *const *route, Arena *scratch);
