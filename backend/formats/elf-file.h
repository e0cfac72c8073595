// What all of pencil's ELF files share: sections that follow one another, and then the tables that are not loaded.
#pragma once

#include <elf.h>

#include "backend/link/layout.h"

typedef struct ElfFile {
    Layout *layout;
    Buffer bytes, section_names;
    VECTOR(Elf64_Shdr) sections;
    uint64_t bias; // From the offset of the next loaded section to its address.
    // Indexes in `sections`.
    uint16_t region_sections[REGION_COUNT], debug_sections[DEBUG_SECTION_COUNT];
} ElfFile;

// Starts a file, with room for its headers.
ElfFile elf_begin(Layout *layout, size_t header_size);
// Sets the name, offset and address, and returns the index. Null contents are zeros.
uint16_t elf_add_section(ElfFile *file, const char *name, Elf64_Shdr header, const void *contents);
uint8_t *elf_contents(const ElfFile *file, uint16_t section);
// Gives a segment its address and its sections. Once all that hold something have theirs, elf_fill_segments writes
// their bytes.
void elf_add_segment(ElfFile *file, SegmentKind kind);
void elf_fill_segments(const ElfFile *file);
void elf_add_debug_sections(ElfFile *file);
// The first `local_count` are local. Returns the index.
uint16_t elf_add_symbol_table(ElfFile *file, Buffer symbols, Buffer names, uint32_t local_count);
// Adds the debug sections and the symbols of a file that is linked already.
void elf_add_descriptions(ElfFile *file, bool has_symbols);
// The program headers follow the file's own.
void elf_finish(ElfFile *file, uint16_t type, uint64_t entry, const Elf64_Phdr *headers, uint16_t header_count,
                Buffer *output);
