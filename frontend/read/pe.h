// The PE container of an assembly (ECMA-335 II.25). ReadyToRun images keep their CIL in the same places.
#pragma once

#include "frontend/read/packed-file.h"

enum { PE_SECTION_HEADER_SIZE = 40, PE_MOST_SECTIONS = 96, PE_DEBUG_DIRECTORY = 6, PE_CLI_DIRECTORY = 14 };

// If the file is packed, then of these bytes only the headers and the debug entries can be read as they are.
typedef struct PeFile {
    PackedFile *packed; // Or null.
    Cursor file, sections;
    Cursor directories; // Each is an address and a size.
    Cursor metadata, resource_area;
    Cursor debug_entries; // A failed cursor if there are none.
    uint32_t entry_point; // A token, or zero.
    bool is_precompiled;  // It is a ReadyToRun image.
} PeFile;

// The caller has set `file` and `packed`. Returns null, or what is wrong with the file.
const char *pe_read(PeFile *pe);
// The bytes from an address in the loaded image: that many, or up to the end of its section. A failed cursor if there
// are none.
Cursor pe_bytes_at(const PeFile *pe, uint32_t address, size_t most_bytes);
// Where those up to the end of the section lie. They are not unpacked.
Cursor pe_rest_of_section(const PeFile *pe, uint32_t address);
// The contents of the manifest resource whose row has this offset. A failed cursor if they lie outside the file.
Cursor pe_resource(const PeFile *pe, uint32_t offset);
