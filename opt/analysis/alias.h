// Which accesses may touch the same bytes. The rules are those of ir/location.h, and these:
// - A slot whose address is not taken is reached only by name.
// - A new object is neither another new object nor one that came in as a parameter.
// - Indexes that differ by a constant name different elements, whichever arrays they are in.
// - Elements of different sizes are in different arrays, and an element that is a reference is read only as one.
// - A field is no other field, and no element.
// The last two rules do not hold of an access through a disguise. That is a type as which the program may view an
// object of another type, by Unsafe.As, a pointer or an explicit layout.
#pragma once

#include "opt/analysis/values.h"

typedef struct Aliases {
    const Values *values;
    bool *is_slot_shared; // By id: it is exposed, or its address is a value somewhere.
} Aliases;

Aliases aliases_new(const Values *values);
// Whether the field's bytes can be reached as another field or as an element.
bool field_may_overlap(const Field *field);
// Both must be memory. Where they have a variable in common, that is taken to have the same value in both accesses.
bool may_alias(const Aliases *aliases, const Location *a, const Location *b);
// Whether they start at the same address and have the same size.
bool same_bytes(const Location *a, const Location *b);
// Whether `whole` has every byte of `part`.
bool covers_bytes(const Location *whole, const Location *part);
// Whether `memory` may hold something else after the instruction. A volatile access counts as changing all memory.
bool may_write(const Aliases *aliases, const Instruction *instruction, const Location *memory);
// Whether the instruction, or a handler that it leads to, may see what `memory` holds.
bool may_read(const Aliases *aliases, const Instruction *instruction, const Location *memory);
