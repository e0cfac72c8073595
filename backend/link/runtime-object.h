// The runtime as the C compiler left it: sections, symbols and ELF relocations. backend/native adds those of the
// objects that are linked into the program.
#pragma once

#include "ir/function.h"

#define IMAGE_SYMBOL "pencil_image"
#define EXECUTABLE_ENTRY_SYMBOL "pencil_start"
#define STATIC_ENTRY_SYMBOL "pencil_start_static"
#define LIBRARY_ENTRY_SYMBOL "pencil_start_library"

static inline const char *entry_symbol(const Program *program) {
    if (program->is_static) return STATIC_ENTRY_SYMBOL;
    return program->output_kind == OUTPUT_EXECUTABLE ? EXECUTABLE_ENTRY_SYMBOL : LIBRARY_ENTRY_SYMBOL;
}

typedef struct RuntimeSection RuntimeSection;

// A symbol of a shared library.
typedef struct Import {
    const char *name, *version, *library;
    bool is_of_older_glibc;     // The runtime's, from a library that has since become part of libc.
    uint32_t size;              // Of a variable that linked code may use. Otherwise zero.
    const struct Import *alias; // The next in the ring of that variable's names.
} Import;

typedef struct RuntimeSymbol {
    uint32_t id; // Below runtime->symbol_count.
    const char *name;
    const RuntimeSection *section; // Null if the runtime does not define it.
    uint32_t offset, size;
    bool is_function, is_weak;
    const Import *import;              // Or null.
    bool is_absolute, is_thread_local; // It is a number. That of a thread's variable counts from the thread pointer.
    int64_t value;
    const char *fault; // If set, it has no definition, and this is the error for reaching it.
} RuntimeSymbol;

typedef struct RuntimeRelocation {
    uint32_t type; // As the processor's ABI numbers them.
    uint32_t offset;
    int32_t addend;
    const RuntimeSymbol *symbol;
} RuntimeRelocation;

// Where the record that unwinds a function starts among its frames, and where the function starts in its section.
typedef struct FrameRecord {
    uint32_t offset;
    int32_t function_offset;
} FrameRecord;

struct RuntimeSection {
    uint32_t id; // Below runtime->section_count.
    const char *name;
    const char *file;     // The linked object that it is from. Null in the runtime itself.
    const uint8_t *bytes; // Null means zeros.
    uint32_t size, alignment;
    bool is_code, is_writable;
    bool is_protected; // It is written only while its pointers are set.
    bool is_frames;    // It is the part of .eh_frame for one section of code.
    VECTOR(RuntimeRelocation) relocations;
    VECTOR(const RuntimeSymbol *) symbols; // Its functions and variables.
    const RuntimeSection *frames;          // Of linked code, or null.
    VECTOR(FrameRecord) frame_records;     // If it is such frames.
    const char *lack;                      // If set, it needs a library that the output cannot have. This says so.
};

typedef struct Runtime {
    RuntimeSection *sections; // Its own, which have the first ids.
    RuntimeSymbol *symbols;
    uint32_t own_symbol_count, section_count, symbol_count;
    BytesMap globals;
    bool is_privileged;                 // As in TargetFacts.
    const RuntimeSection *thread_image; // The first values of linked code's thread-local variables, or null.
    uint32_t thread_block_size;         // Of all those variables.
} Runtime;

// `object` is a relocatable ELF file, aligned to 8, which must outlive the result. It comes from pencil's own build,
// so it is trusted. `imports` is what tools/list-imports prints for it.
Runtime *runtime_parse(Arena *arena, const uint8_t *object, const char *imports);
bool is_protected_by_name(const char *section);
// The global symbol of this name that the runtime defines, or null.
const RuntimeSymbol *runtime_find(const Runtime *runtime, const char *name);
