// What a library offers to native code: the methods of the input with [UnmanagedCallersOnly(EntryPoint = "name")].
#pragma once

#include "frontend/load/sources.h"

// Before reachability: fills the program's `entry_points`, and makes them roots. A library must have one.
// An executable has those that its linked code names.
void find_entry_points(Frontend *frontend);
