// Cuts an assembly down to what the late compiler reads: metadata, CIL, the data of fields, and resources.
#pragma once

#include "base/buffer.h"
#include "frontend/read/assembly.h"

// A PE file in which all of that has its old address. ReadyToRun code, signatures and debug entries, with their paths,
// are gone. What is damaged stays so.
// `metadata` starts zeroed, and gets the layout of the result.
Buffer strip_assembly(const Assembly *assembly, Metadata *metadata, Arena *arena);
