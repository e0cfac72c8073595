// The state that the files of this folder share while they build a catalog.
//
// To keep a type or a member is to put it in the catalog. A member is listed if its metadata is there, so that
// GetMethods and the like find it. It has code if it can also be invoked, read or written.
#pragma once

#include "frontend/reflection/catalog.h"
#include "frontend/reflection/reflection.h"
#include "frontend/reflection/requests.h"

// `kept_members` also records that a whole type has been dealt with in one of these roles. They take a token's place in
// member_key. Each of the first two starts a run, with one for each set of MemberKinds.
enum { AS_OWNER, AS_BASE = ALL_MEMBERS + 1, AS_LISTED = 2 * AS_BASE, AS_DELEGATE, AS_INITIALIZER };

// A custom attribute that is in the catalog.
typedef struct KeptAttribute {
    Method *constructor;
    TypeList value_types;
} KeptAttribute;

struct Reflection {
    Frontend *frontend;
    Arena *arena;
    Method *const *markers;
    const TypeList *named;
    const Demands *demands; // During reflection_advance.
    CatalogBuilder *catalog;
    ReflectionNeeds needs;
    MethodList code;
    VECTOR(bool) is_surveyed; // By the id of a method: whether its present body has been surveyed.
    Map kept_members;         // The keys that is_first_time has seen: a member_key, or a method's id.
    VECTOR(KeptAttribute) attributes;

    // These serve only a program that stays closed without a proof.
    Requests requests;
    MethodList delegate_targets, delegate_selectors; // The plain and the virtual methods whose addresses are taken.

    // How far each list has been dealt with.
    struct {
        uint32_t decorated, resources;
    } done;
};

static inline bool is_reached(const Reflection *reflection, Marker marker) { return reflection->markers[marker]; }

// keep.c
// Records the key in `kept_members`, and returns whether it is new there.
bool is_first_time(Reflection *reflection, uint64_t key);
static inline uint64_t member_key(const Type *owner, Token token) { return (uint64_t)(owner->id + 1) << 32 | token; }
// Lists all members of the type, its bases and its interfaces, and gives code to those of these MemberKinds.
void keep_members(Reflection *reflection, Type *type, uint32_t kinds);
void keep_method(Reflection *reflection, Type *owner, MethodDefinition *definition, const TypeList *arguments);
void keep_field(Reflection *reflection, Type *owner, Token token);
void keep_initializer(Reflection *reflection, Type *type);
// These add to the needs that reachability is given. The first returns the catalog's number for the code.
uint32_t need_code(Reflection *reflection, Method *method);
void need_object(Reflection *reflection, Type *type);

// survey.c
void survey_new_bodies(Reflection *reflection);

// unproved.c
void keep_without_proof(Reflection *reflection);
