// Pencil.Metal, the assembly that kernels reference. pencil carries it, and compiles that copy and no other.
// To compile C# against it, write these bytes to a file called Pencil.Metal.dll. It is also built as
// build/Pencil.Metal.dll, beside its documentation for editors, build/Pencil.Metal.xml.
#pragma once

#include <stdint.h>

#define METAL_ASSEMBLY_NAME "Pencil.Metal"

extern const uint8_t embedded_metal_assembly[], embedded_metal_assembly_end[];
