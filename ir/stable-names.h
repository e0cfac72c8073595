// Gives types, methods and statics the stable names of abi/late.h. The linker does so to write the index of an open
// program, and the late compiler to look in it.
#pragma once

#include "ir/program.h"

// It starts zeroed but for the first four members.
typedef struct Naming {
    Arena *arena;
    const Speller *speller;
    // Gives the id of the name, or zero if it has none. `parts` lasts only for the call.
    NameId (*find)(void *context, StableName name, const NameId *parts);
    void *context;
    IndexList types, methods; // By id: what has been answered, plus one.
} Naming;

// These give zero for what has no name, or is made of something that has none.
NameId name_of_type(Naming *naming, const Type *type);
NameId name_of_method(Naming *naming, const Method *method);
NameId name_of_static(Naming *naming, const Field *field);
// A name that has no number and one part.
NameId name_from(Naming *naming, StableNameKind kind, NameId part);

uint32_t hash_name(StableName name, const NameId *parts);
