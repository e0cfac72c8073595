// The runtime as the C compiler left it: sections, symbols and ELF relocations.
#pragma once

#include "ir/function.h"

#define IMAGE_SYMBOL "pencil_image"
#define EXECUTABLE_ENTRY_SYMBOL "pencil_start"
#define LIBRARY_ENTRY_SYMBOL "pencil_start_library"

static inline const char *entry_symbol(const Program *program) {
    return program->output_kind == OUTPUT_EXECUTABLE ? EXECUTABLE_ENTRY_SYMBOL : LIBRARY_ENTRY_SYMBOL;
}

typedef struct RuntimeSection RuntimeSection;

// A symbol of a shared library.
typedef struct Import {
    const char *name, *version, *library;
} Import;

typedef struct RuntimeSymbol {
    uint32_t id; // Below runtime->symbol_count.
    const char *name;
    const RuntimeSection *section; // Null if the runtime does not define it.
    uint32_t offset, size;
    bool is_function, is_weak;
    const Import *import; // Or null.
} RuntimeSymbol;

typedef struct RuntimeRelocation {
    uint32_t type; // As the processor's ABI numbers them.
    uint32_t offset;
    int32_t addend;
    const RuntimeSymbol *symbol;
} RuntimeRelocation;

struct RuntimeSection {
    uint32_t id; // Below runtime->section_count.
    const char *name;
    const uint8_t *bytes; // Null means zeros.
    uint32_t size, alignment;
    bool is_code, is_writable;
    VECTOR(RuntimeRelocation) relocations;
    VECTOR(const RuntimeSymbol *) symbols; // Its functions and variables.
};

typedef struct Runtime {
    RuntimeSection *sections;
    RuntimeSymbol *symbols;
    uint32_t section_count, symbol_count;
    BytesMap globals;
    bool is_privileged; // As in TargetFacts.
} Runtime;

// `object` is a relocatable ELF file, aligned to 8, which must outlive the result. It comes from pencil's own build,
// so it is trusted. `imports` is what tools/list-imports prints for it.
Runtime *runtime_parse(Arena *arena, const uint8_t *object, const char *imports);
// The global symbol of this name that the runtime defines, or null.
const RuntimeSymbol *runtime_find(const Runtime *runtime, const char *name);
