// The members of the class library that many programs reach and few run. An open program leaves them to the late
// compiler, with all that only they lead to. A mistake here costs only time.
#pragma once

#include "frontend/load/sources.h"

typedef struct RareMember {
    const char *assembly, *name_space, *type;
    const char *method; // Null for an interface: the library's own implementations of its methods are rare.
} RareMember;

// It ends with a row of nulls.
extern const RareMember rare_members[];

bool is_rare_method(const Method *method);
bool is_rare_target(const Method *selector, const Method *target);
