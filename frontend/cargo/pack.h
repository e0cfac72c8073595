// Packs what an open program carries. frontend/read/cargo.h describes the result, and reads it.
#pragma once

#include "frontend/context.h"

// Called once, at the end of reachability. The result is constant and has no pointers. Only PDBs in it have paths.
// It gives each carried Assembly its cargo_number. It may open more assemblies and report an error, but loads no type.
Data *pack_cargo(Frontend *frontend, uint32_t thread_count);
