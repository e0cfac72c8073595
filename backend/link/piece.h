// Pieces are what an output is linked from: runs of bytes that refer to one another and have no address yet.
// They know no file format.
#pragma once

#include "backend/link/runtime-object.h"

// What a piece is for. Regions lie in memory in this order.
typedef enum Region {
    REGION_CONSTANTS,
    REGION_TRACE_TABLES, // Read only after a throw, so they stay off the pages that every run touches.
    REGION_UNWIND_INDEX,
    REGION_UNWIND_TABLE,
    REGION_LINKED_CODE, // It may use rbp for anything, so the collector must be able to tell it from the rest.
    REGION_RUNTIME_CODE,
    REGION_METHODS,
    REGION_RELOCATED, // Holds pointers, and never changes once they are set. It is empty in a kernel.
    REGION_DATA,
    REGION_MORTAL_OBJECTS, // This and the next two are the one range that a young collection scans.
    REGION_ROOTS,
    REGION_ZEROED_ROOTS,
    REGION_ZEROS,
    REGION_IMPORTS, // A symbol of a shared library. It has no bytes, and only a pointer may refer to it.
    REGION_ERRORS,  // Stands for what cannot be linked. That is an error only if the piece is reached.
    REGION_COUNT,
} Region;

typedef struct Piece Piece;

typedef struct Place {
    Piece *piece;
    int32_t offset;
} Place;

typedef enum ReferenceKind {
    REFERENCE_RELATIVE, // An int32: the distance from itself to the target.
    REFERENCE_POINTER,  // The target's address. Only regions after the code have these.
    REFERENCE_FIXED_32, // The address, for a kernel that is then loaded at no other.
    REFERENCE_FIXED_64,
    REFERENCE_KEEP, // No bytes: the target is needed whenever this piece is.
} ReferenceKind;

typedef struct Reference {
    ReferenceKind kind;
    uint32_t offset;
    Place target;
} Reference;

struct Piece {
    Region region;
    uint32_t size, alignment;
    uint32_t offset; // Once arranged: its offset in its segment, or its index among the imports.
    bool is_reached, is_cold, is_frameless, is_mortal;
    const uint8_t *bytes; // Null means zeros.
    VECTOR(Reference) references;
    const char *symbol;             // What a symbol table should call it, or null.
    const Method *method;           // Whose code it is, or null.
    const struct SourceMap *source; // Of that code, or null.
    Piece *sites, *frame_map;       // Likewise.
    Piece *frames;                  // The records that unwind linked code, or null.
    const Type *type;               // Whose descriptor it is, or null.
    const Data *data;               // What it holds, or null.
    const RuntimeSection *section;  // What it was made from, or null.
    union {
        const Import *import; // In REGION_IMPORTS. In REGION_ZEROS, the variable of which it is the copy.
        const char *error;    // In REGION_ERRORS.
        uint8_t *address;     // For the late compiler: where it lies in the running program, once it does.
    };
};

typedef VECTOR(Piece *) PieceList;

// The bytes are not copied.
Piece *piece_new(Arena *arena, Region region, const void *bytes, size_t size_in_bytes, uint32_t alignment);
Piece *piece_for_error(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
// These do nothing if the target's piece is null.
void piece_refer(Arena *arena, Piece *piece, ReferenceKind kind, size_t offset, Place target);
void piece_set_relative(Arena *arena, Piece *piece, size_t offset, Piece *target);
