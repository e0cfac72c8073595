// Generic code multiplies: each instance that it makes has virtual methods, which make further instances, and few of
// those ever run. So an open program compiles only the first so many of a kind ahead of time. As the search goes
// breadth first, those are the nearest to the program's start.
#pragma once

#include "frontend/load/sources.h"

// Whether the virtual methods of a type, of which `maker` makes an object, are left to the late compiler.
bool leaves_type_late(Frontend *frontend, const Type *type, const Method *maker);
// Whether this target of a virtual call is.
bool leaves_target_late(Frontend *frontend, const Method *target);
