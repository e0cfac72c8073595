// The PE container of an assembly (ECMA-335 II.25). ReadyToRun images keep their CIL in the same places.
#pragma once

#include "base/cursor.h"

typedef struct PeFile {
    Cursor file, sections;
    Cursor metadata, resources;
    Cursor debug_entries; // A failed cursor if there are none.
    uint32_t entry_point; // A token, or zero.
    bool is_precompiled;  // It is a ReadyToRun image.
} PeFile;

// Returns null, or what is wrong with the file.
const char *pe_read(PeFile *pe, Cursor file);
// The bytes from an address in the loaded image to the end of its section. A failed cursor if there are none.
Cursor pe_bytes_at(const PeFile *pe, uint32_t address);
