// Reads the cargo, which is what an open program carries: its assemblies, and the settings that it was built with.
// frontend/cargo/pack.c writes it, so it is trusted. Numbers have 32 bits, and texts end with a NUL. In order, it has:
//
//   the Program's cpu_level, platform, output_kind, debug_level and has_linked_code
//   the Findings: has_dynamic_casts, has_missing_targets, and a count of written statics, then their names
//   a count of switches, then the name and the value of each
//   the numbers of the input, the core library and the stubs
//   a count of the framework's assemblies that are not carried, then their names
//   a count of assemblies, then for each its name, culture, file name, CarriedFlags, and two sizes
//   for each, files of those sizes in the form of packed-file.h: the assembly, and with debug information its PDB
#pragma once

#include "frontend/read/assembly.h"

typedef enum CarriedFlags {
    CARRIED_FRAMEWORK = 1,
    CARRIED_BY_NAME = 2, // It is what its name means. A satellite is not, nor a part of the framework that is hidden.
    CARRIED_IN_USE = 4,  // Some of it was compiled ahead of time.
} CarriedFlags;

// What is known of a carried assembly without opening it.
typedef struct CarriedFile {
    const char *name, *culture, *file_name;
    CarriedFlags flags;
    const uint8_t *packed, *packed_pdb; // The second may be null.
    Assembly *assembly;                 // Null until it is opened.
} CarriedFile;

extern const AssemblySource carried_assemblies;

// For a front end that was opened with a cargo. The numbers are from 1 to the count.
uint32_t carried_count(const Frontend *frontend);
const CarriedFile *carried_file(const Frontend *frontend, uint32_t cargo_number);
// Opens it if need be.
Assembly *carried_assembly(Frontend *frontend, uint32_t cargo_number);
// For a part of the framework that is not carried: a line that gives the flag to carry it. Otherwise an empty text.
const char *carry_advice(const Frontend *frontend, const char *name);
