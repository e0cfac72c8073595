// Makes a piece for each thing that is kept, and turns the names in one into references to the others.
// All of it lives in one arena. What has no definition resolves to a piece in REGION_ERRORS.
#pragma once

#include "backend/codegen/code.h"
#include "backend/link/layout.h"
#include "backend/link/shake.h"

// Where things are that lie in a running program already, or are linked apart from this.
typedef struct Neighbours {
    void *context;
    Piece *(*method)(void *context, const Method *method, bool is_call);
    Piece *(*type)(void *context, const Type *type);
    Piece *(*data)(void *context, const Data *data);
    Piece *(*symbol)(void *context, const char *name);
} Neighbours;

typedef struct Linker {
    Arena *arena;
    const ProcessorAbi *abi;
    const Program *program;
    const Neighbours *neighbours; // If set, they stand in for all from here to the tables.
    const Runtime *runtime;
    const Kept *kept;
    Piece **methods, **types, **data, **sections; // By id. Null for what is not kept.
    Piece *image;                                 // The Image of abi/image.h.
    MethodList *method_tables;                    // By the id of the type.
    BytesMap constants, inlined_frames, owner_names;
} Linker;

// Makes the pieces, empty where their contents are yet to come. The functions below fill them in, in any order.
Linker linker_new(Arena *arena, const ProcessorAbi *abi, const Program *program, const Runtime *runtime,
                  const Kept *kept);
void link_runtime(Linker *linker);
void link_data(Linker *linker);
void link_code(Linker *linker, Piece *piece, const Method *method, const Code *code);
// For a linker that has neighbours: a new piece with the data in it.
Piece *link_lone_data(Linker *linker, const Data *data);

// For what only needs its pointers set. A kernel has nothing that would protect it afterwards.
Region relocated_region(const Linker *linker);

Place place_of_symbol(const Linker *linker, const char *name);
Place place_of_method(const Linker *linker, const Method *method);
// Null for null. The type must be kept.
Piece *piece_of_type(const Linker *linker, const Type *type);
// Read-only bytes without references, shared among all who ask for the same.
Piece *shared_constant(Linker *linker, const void *bytes, size_t size_in_bytes, uint32_t alignment);
// The same for text with its NUL. Null for null.
Piece *shared_text(Linker *linker, const char *text);
