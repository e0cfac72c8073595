// Numbers types so that a cast is a test of a range or of a bit.
#pragma once

#include "backend/codegen/code.h"
#include "ir/subtypes.h"

typedef struct Numbering {
    TypeList types;    // By number.
    TypeRange *ranges; // By id.
    Subtypes subtypes; // Each type's place in it is its number.
    TypeList arrays;
} Numbering;

// Numbers the types from zero. The list must hold the base of each, and their ids are below `id_limit`.
Numbering number_types(Arena *arena, const TypeList *types, uint32_t id_limit);
static inline uint32_t type_number(const Numbering *numbering, const Type *type) {
    return numbering->ranges[type->id].number;
}
// The bytes of the TypeSet of a numbered type for which type_has_subtype_set holds.
Buffer subtype_set(Arena *arena, const Numbering *numbering, Type *type);
