// Finds which of many types are assignable to a given one, without asking type_is_assignable about each.
// The types that have been added are the members, and each is known by its place in the order of adding.
#pragma once

#include "base/map.h"
#include "ir/type.h"

// It is empty if all but its first two fields are zero.
typedef struct Subtypes {
    Arena *arena;
    bool ignores_bases; // Nothing is asked about a class, but for a sealed one. That saves time in a deep hierarchy.
    TypeList members;
    IndexList arrays;
    Map records; // By type id.
} Subtypes;

// The member's hierarchy must be loaded. If `watched` is given, it gets each watched type that the member is assignable
// to, once, and grows in the index's arena.
void subtypes_add(Subtypes *subtypes, Type *member, TypeList *watched);
void subtypes_watch(Subtypes *subtypes, Type *supertype);
// The members that are assignable to the type, rising. The list may be the index's own, or lie in `arena`. Threads may
// ask at once. A type with unbound parameters has no objects, so only it counts as assignable to itself.
IndexList subtypes_of(const Subtypes *subtypes, Type *supertype, Arena *arena);
