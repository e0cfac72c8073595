// A relocatable ELF file that a C compiler or an assembler has made. Its bytes are untrusted, and must outlive it.
#pragma once

#include "backend/link/processor-abi.h"
#include "backend/link/runtime-object.h"
#include "base/cursor.h"
#include "base/diagnostics.h"

#include <elf.h>

// Of a section, and of an addend, so that their sums fit in 32 bits.
enum { LARGEST_SECTION = (1 << 30) - 1 };

// Whose definition of a symbol wins. Among equals, a strong one wins over a weak one.
typedef enum Rank { RANK_USER, RANK_SUPPORT, RANK_LIBRARY } Rank;

typedef struct NativeObject NativeObject;

typedef struct NativeSection {
    RuntimeSection base;
    uint32_t type;      // SHT_NULL for one that is not loaded.
    const char *group;  // The signature of its COMDAT group, or null.
    bool is_repetition; // An earlier object has that group too.
    bool is_thread_local;
    struct NativeSection *whole; // What it has become a part of, or null.
    uint32_t offset_in_whole;
} NativeSection;

typedef VECTOR(NativeSection *) NativeSectionList;

typedef enum SymbolKind { SYMBOL_UNDEFINED, SYMBOL_IN_SECTION, SYMBOL_ABSOLUTE, SYMBOL_COMMON } SymbolKind;

typedef struct NativeSymbol {
    RuntimeSymbol base; // It gets its section when the object's are read. A common one has its alignment as its value.
    NativeObject *object;
    SymbolKind kind;
    uint32_t section_index;
    bool is_global;
    bool is_indirect;             // It is a function that returns the address of the one that is meant.
    const RuntimeSymbol *meaning; // What a reference to it leads to, once that is settled.
} NativeSymbol;

struct NativeObject {
    const char *name; // Its path, or that of its archive with its own name in brackets.
    Cursor bytes;
    Rank rank;
    const char *scope; // If set, only objects of the same scope see its symbols.
    bool is_member;    // Of an archive, so it is loaded only if one of its symbols is needed.
    bool is_loaded;

    Elf64_Shdr *headers;
    uint32_t section_count, section_names;
    NativeSymbol *symbols;
    uint32_t symbol_count;
    NativeSection *sections; // Null until they are read.
};

typedef VECTOR(NativeObject *) NativeObjectList;

// What all steps of linking share.
typedef struct NativeContext {
    Arena *arena;
    Diagnostics *diagnostics;
    const ProcessorAbi *abi;
    uint32_t most_alignment;
} NativeContext;

// Each of these reports an error that names the object, and returns false, if the object cannot be used.
bool read_object_symbols(const NativeContext *context, NativeObject *object);
bool read_object_sections(const NativeContext *context, NativeObject *object);
bool report_damage(const NativeContext *context, const NativeObject *object, const char *what);
