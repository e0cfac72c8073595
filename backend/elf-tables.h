// The contents of ELF's symbol, string, version and relocation tables. They live in the layout's arena.
#pragma once

#include "backend/layout.h"

// Appends to a string table, which starts with an empty string, and returns the offset.
uint32_t elf_add_string(Buffer *table, const char *text);

// What the dynamic linker needs to bind the imports. None of it depends on addresses.
typedef struct ImportTables {
    Buffer symbols, strings, hash, versions, needed_versions;
    IndexList libraries; // Offsets in `strings`.
} ImportTables;

ImportTables elf_import_tables(const Layout *layout);
// An Elf64_Rela for each of layout->imported_pointers. The segments must have their addresses.
Buffer elf_import_relocations(const Layout *layout);

typedef struct SymbolTable {
    Buffer symbols, strings;
    uint32_t count;
} SymbolTable;

// Local symbols for the methods, by their C# names, and for the runtime's functions and variables.
// The segments must have their addresses. The numbers are the indexes of the sections that hold them.
SymbolTable elf_symbol_table(const Layout *layout, uint16_t read_only, uint16_t code, uint16_t data, uint16_t zeros);
