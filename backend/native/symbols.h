// Loads objects and the members of archives, and settles which definition of each name wins, by the rules of `ld`.
// The order of the archives matters only if several define a name.
#pragma once

#include "backend/native/linked-state.h"

// Notes what an object defines and lacks.
void offer_symbols(LinkedCode *linked, NativeObject *object);
void load_object(LinkedCode *linked, NativeObject *object);
// Loads what the loaded objects need, and what those need.
void load_needed_members(LinkedCode *linked);

// These take a name as the objects of a scope see it. The scope may be null, and so may the result.
NativeSymbol *offered_symbol(const LinkedCode *linked, const char *scope, const char *name);
NativeSymbol *defined_symbol(const LinkedCode *linked, const char *scope, const char *name);
// Loads the member that defines it, if need be.
void require_symbol(LinkedCode *linked, const char *scope, const char *name);

// Whether one of the user's files defines it.
static inline bool is_offered_by_user(const LinkedCode *linked, const char *name) {
    const NativeSymbol *symbol = offered_symbol(linked, NULL, name);
    return symbol && symbol->object->rank == RANK_USER;
}
