// Many generic methods do the same for every class that they are given, as List<T>.Count does. All instances of such
// a method that differ only in those classes can run one body, and need not be imported at all.
#pragma once

#include "frontend/load/sources.h"

// The method to call in place of this instance, or null if its type arguments matter. It is only for direct calls, as
// an instance has an address of its own. Neither the loader nor the importer may be running.
Method *shared_instance(Frontend *frontend, Method *method);
