// The contents of ELF's symbol, string, version and relocation tables. They live in the layout's arena.
#pragma once

#include "backend/link/layout.h"

// Appends to a string table, which starts with an empty string, and returns the offset.
uint32_t elf_add_string(Buffer *table, const char *text);

// What the dynamic linker needs to bind the imports and the exports, less the addresses of the exports.
typedef struct DynamicTables {
    Buffer symbols, strings, hash, versions, needed_versions;
    IndexList libraries; // Offsets in `strings`.
} DynamicTables;

DynamicTables elf_dynamic_tables(const Layout *layout);
// Gives the exports their addresses in a copy of DynamicTables.symbols, once the segments have their addresses.
void elf_locate_exports(const Layout *layout, const uint16_t sections[REGION_COUNT], uint8_t *symbols);
// An Elf64_Rela for each of layout->imported_pointers, and for each copy of a variable.
Buffer elf_import_relocations(const Layout *layout);

typedef struct SymbolTable {
    Buffer symbols, strings;
    uint32_t count;
} SymbolTable;

// Local symbols for the methods, by their C# names, and for the runtime's functions and variables.
// The segments must have their addresses. `sections` has the index of the section that holds each region.
SymbolTable elf_symbol_table(const Layout *layout, const uint16_t sections[REGION_COUNT]);
