// Numbers types so that a cast is a test of a range or of a bit.
#pragma once

#include "ir/program.h"

typedef struct Numbering {
    TypeList types; // By number.
    Map families;   // The types that might be assignable to the instances of a definition, as a TypeList by number.
    TypeList arrays;
} Numbering;

// Sets the `number` and `last_subtype` of each type, counting from zero. The list must hold the base of each.
Numbering number_types(Arena *arena, const TypeList *types);
// The bytes of the TypeSet of a numbered type for which type_has_subtype_set holds.
Buffer subtype_set(Arena *arena, const Numbering *numbering, Type *type);
