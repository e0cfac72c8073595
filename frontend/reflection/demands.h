// What the reflection in a closed program can ask for. The proof finds it out, and the catalog is built to match.
#pragma once

#include "frontend/load/sources.h"

enum { DEEPEST_KEPT_TYPE = 5 }; // A member may name a larger instance of its own type, whose members do so in turn.

// These are flags.
typedef enum MemberKind {
    PROPERTIES = 1,
    FIELDS = 2,
    METHODS = 4,
    CONSTRUCTORS = 8,
    ALL_MEMBERS = PROPERTIES | FIELDS | METHODS | CONSTRUCTORS,
} MemberKind;

// The program may get hold of these kinds of member of the type.
typedef struct Listing {
    Type *type;
    uint32_t kinds;
} Listing;

typedef struct Demands {
    VECTOR(Listing) listings;
    uint32_t used_kinds;           // The kinds of member that it may invoke, read or write.
    TypeList objects;              // It may make or marshal these, with no `new` that says so.
    VECTOR(Assembly *) assemblies; // It may get hold of these,
    bool holds_any_assembly;       // or of that of any type.
    bool reads_resources, makes_attributes;
    bool lists_any_enum;    // It may make an array of the values of any enum.
    bool makes_named_types; // It may make an object or an array of any type that the user's code names.
    bool is_unbounded;      // The proof has failed, so it may ask for anything, and the above are only a part.
} Demands;
