// Cuts an assembly down to what the late compiler reads: metadata, CIL, the data of fields, and resources.
#pragma once

#include "base/buffer.h"
#include "frontend/read/assembly.h"

// A PE file in which all of that has its old address. ReadyToRun code, signatures and debug entries, with their paths,
// are gone. What is damaged stays so. It changes nothing but the arena, so several threads may call it.
Buffer strip_assembly(const Assembly *assembly, Arena *arena);
