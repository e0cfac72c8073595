// What the files that decide on reflection share.
#pragma once

#include "frontend/reflection/catalog.h"
#include "frontend/reflection/reflection.h"

enum { DEEPEST_KEPT_TYPE = 5 }; // A member may name a larger instance of its own type, whose members do so in turn.

// In place of a token, in the keys of `kept_members`.
enum { AS_DELEGATE, AS_INITIALIZER, AS_SERVICE };

// How much of a type can be used. Each level has the members of those before it.
typedef enum Keep {
    KEEP_NO_MEMBERS,
    KEEP_LISTED,
    KEEP_NAMED, // Those whose name is in a string literal have code.
    KEEP_CONSTRUCTORS,
    KEEP_DATA, // Fields, properties and operators.
    KEEP_PUBLIC,
    KEEP_WHOLE,
} Keep;

typedef struct KeptType {
    Type *type;
    Keep level;
    uint32_t distance; // How many members' types lead to it from the user's own code.
    bool is_pending, is_argument;
} KeptType;

// Where a list of type arguments comes from.
typedef enum Origin {
    ONE_TYPE = 1,
    ARGUMENTS_OF_TYPE = 2,
    TYPE_AND_ITS_ARGUMENTS = 4,
    TYPE_AND_MEMBER = 8,
    ANY_TWO_TYPES = 16,
    TYPE_AND_CONSTRUCTOR = 32,
} Origin;

typedef struct Arguments {
    TypeList types;
    uint32_t origins;
} Arguments;

// A generic type or method that the program may instantiate at run time.
typedef struct Generic {
    Type *type; // The definition, or the method's owner.
    MethodDefinition *method;
    Assembly *namer;       // The assembly whose code names it.
    uint32_t tried_end;    // In the lists of arguments.
    uint32_t services_end; // In the services.
} Generic;

struct Reflection {
    Frontend *frontend;
    Arena *arena;
    Method *const *markers;
    const TypeList *named;
    CatalogBuilder *catalog;
    ReflectionNeeds needs;

    Map kept_types, kept_members; // By type; by type and token, or by method.
    VECTOR(KeptType *) kept, pending;
    BytesMap literals, own_literals;
    MethodList delegate_targets, delegate_selectors;
    TypeList delegate_types;
    Map listers;        // The assemblies that ask types for their methods.
    bool lists_methods; // One of those is the user's own.
    bool binds_late;    // The user's own code has `dynamic`, or Visual Basic's late binding.

    TypeList arguments; // The likeliest first.
    VECTOR(Arguments *) argument_lists;
    TypeList services; // Generic instances that a container may be asked for.
    VECTOR(Generic) generics;
    Map generic_types;      // By definition: its namer.
    Map generic_methods;    // By owner and token.
    Map makers[2];          // The assemblies that call MakeGenericType, and those that call MakeGenericMethod.
    uint32_t guessed_end;   // In the lists of arguments. Zero until guessing starts.
    uint32_t guess_ceiling; // On the number of reached methods.

    // How far each list has been dealt with.
    struct {
        uint32_t constructed, named, described, assemblies, resources, decorated, members, annotated;
        uint32_t literals, listers, markers, arguments, targets, open_thunks, array_thunks, invoked;
    } done;
};

static inline bool is_reached(const Reflection *reflection, Marker marker) { return reflection->markers[marker]; }

// keep.c
bool is_own_assembly(Assembly *assembly);
bool is_own_type(const Type *type);
bool is_of_package(const Type *type);
bool is_generated_type(const Type *type);
bool is_literal(const Reflection *reflection, const char *name);
bool is_first_time(Reflection *reflection, uint64_t key);
static inline uint64_t member_key(const Type *owner, Token token) { return (uint64_t)(owner->id + 1) << 32 | token; }
void keep_type(Reflection *reflection, Type *type, Keep level, uint32_t distance);
// A type that the user's own code uses. It may be a type argument.
void keep_data_type(Reflection *reflection, Type *type);
void keep_method(Reflection *reflection, Type *owner, MethodDefinition *definition, const TypeList *arguments);
void keep_field(Reflection *reflection, Type *owner, Token token);
void keep_pending_types(Reflection *reflection);
void need_method(Reflection *reflection, Method *method);
void need_object(Reflection *reflection, Type *type);
// An array that is made at run time has the generic interfaces only if its type is compiled.
void need_array_of(Reflection *reflection, Type *type);

// survey.c
void survey_new_bodies(Reflection *reflection);
void note_named_type(Reflection *reflection, Assembly *namer, Type *type);

// fsharp.c
// For a format, or for a union or a record of a library.
void add_fsharp_needs(Reflection *reflection, Type *constructed);

// guesses.c
void add_generic_type(Reflection *reflection, Type *definition, Assembly *namer);
void add_generic_method(Reflection *reflection, Type *owner, MethodDefinition *method);
bool accepts_arguments(const Generic *generic, const TypeList *types);
// Returns whether it tried any more.
bool guess_instances(Reflection *reflection);

// services.c
// A type that a constructor takes, or that code names, outside the framework.
void note_service(Reflection *reflection, Type *type);
void add_service_providers(Reflection *reflection);
