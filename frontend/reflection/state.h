// The state that the files of this folder share while they decide what to keep for reflection.
//
// To keep a type or a member is to put it in the catalog. A member is listed if its metadata is there, so that
// GetMethods and the like find it. It has code if it can also be invoked, read or written. An assembly is the user's
// own if it comes from the author of the input; the others are packages and the framework.
#pragma once

#include "frontend/reflection/catalog.h"
#include "frontend/reflection/reflection.h"

enum { DEEPEST_KEPT_TYPE = 5 }; // A member may name a larger instance of its own type, whose members do so in turn.

// `kept_members` also records that a whole type has been dealt with in one of these roles. They take a token's place in
// member_key.
enum { AS_DELEGATE, AS_INITIALIZER, AS_SERVICE };

// How much of a type can be used. Each level has the members of those before it.
typedef enum Keep {
    KEEP_NO_MEMBERS,
    KEEP_LISTED, // The members are listed, and none has code.
    KEEP_NAMED,  // The members whose name is in a string literal have code.
    KEEP_CONSTRUCTORS,
    KEEP_DATA, // Fields, properties and operators.
    KEEP_PUBLIC,
    KEEP_WHOLE,
} Keep;

typedef struct KeptType {
    Type *type;
    Keep level;
    uint32_t distance; // How many members' types lead to it from the user's own code.
    bool is_pending;   // Its members have yet to be kept at this level.
    bool is_argument;  // The user's own code uses it, so it has been considered as a type argument for guesses.
} KeptType;

// How a guessed list of type arguments was made from a type that the user's own code uses. These are flags.
typedef enum ListOrigin {
    ONE_TYPE = 1,               // <Order>
    ARGUMENTS_OF_TYPE = 2,      // <string, int>, from Dictionary<string, int>
    TYPE_AND_ITS_ARGUMENTS = 4, // <List<int>, int>
    TYPE_AND_MEMBER = 8,        // <Order, decimal>, if an Order has a decimal field or property
    ANY_TWO_TYPES = 16,         // <Order, Customer>
    TYPE_AND_CONSTRUCTOR = 32,  // <Order, int, string, object, object>, from Order(int, string)
} ListOrigin;

typedef struct ArgumentList {
    TypeList types;
    uint32_t origins;
} ArgumentList;

// A generic type or method that the program may instantiate at run time.
typedef struct Generic {
    Type *type; // The definition, or the method's owner.
    MethodDefinition *method;
    Assembly *named_by;    // The assembly whose code names it.
    uint32_t tried_end;    // How many of `argument_lists` have been tried on it.
    uint32_t services_end; // How many of `services` have been tried on it.
} Generic;

struct Reflection {
    Frontend *frontend;
    Arena *arena;
    Method *const *markers;
    const TypeList *named;
    CatalogBuilder *catalog;
    ReflectionNeeds needs;
    Map own_assemblies;       // By assembly: what is_own_assembly has answered.
    VECTOR(bool) is_surveyed; // By the id of a method: whether its present body has been surveyed.

    Map kept_types;   // A KeptType, by the type's id.
    Map kept_members; // The keys that is_first_time has seen: a member_key, or a method's id.
    VECTOR(KeptType *) kept, pending;
    BytesMap literals, own_literals;                 // The strings in all surveyed code, and in the user's own.
    MethodList delegate_targets, delegate_selectors; // The plain and the virtual methods whose addresses are taken.
    TypeList delegate_types;
    Map method_listing_assemblies; // The assemblies that ask types for their methods.
    bool lists_methods;            // One of those is the user's own.
    bool binds_late;               // The user's own code has `dynamic`, or Visual Basic's late binding.

    TypeList arguments; // The types that may be type arguments, the likeliest first.
    VECTOR(ArgumentList *) argument_lists;
    TypeList services; // Generic instances that a container may be asked for.
    VECTOR(Generic) generics;
    Map generic_types;               // The assembly that names each generic definition, by the definition's id.
    Map generic_methods;             // By owner and token.
    Map instantiating_assemblies[2]; // Those that call MakeGenericType, then those that call MakeGenericMethod.
    uint32_t guessed_end;            // How many of `argument_lists` may be tried so far. Zero until guessing starts.
    uint32_t guess_ceiling;          // Guessing stops once the program has reached this many methods.

    // How far each list has been dealt with.
    struct {
        uint32_t constructed, named, described, assemblies, resources, decorated, members, annotated;
        uint32_t literals, method_listing_assemblies, markers, arguments, targets, open_thunks, array_thunks, invoked;
    } done;
};

static inline bool is_reached(const Reflection *reflection, Marker marker) { return reflection->markers[marker]; }

// keep.c
bool is_own_assembly(Assembly *assembly);
bool is_own_type(const Type *type);
bool is_of_package(const Type *type);
bool is_generated_type(const Type *type);
bool is_literal(const Reflection *reflection, const char *name);
// Records the key in `kept_members`, and returns whether it is new there.
bool is_first_time(Reflection *reflection, uint64_t key);
static inline uint64_t member_key(const Type *owner, Token token) { return (uint64_t)(owner->id + 1) << 32 | token; }
void keep_type(Reflection *reflection, Type *type, Keep level, uint32_t distance);
// A type that the user's own code uses. It may be a type argument.
void keep_data_type(Reflection *reflection, Type *type);
void keep_method(Reflection *reflection, Type *owner, MethodDefinition *definition, const TypeList *arguments);
void keep_field(Reflection *reflection, Type *owner, Token token);
void keep_pending_types(Reflection *reflection);
// These add to the needs that reachability is given.
void need_method(Reflection *reflection, Method *method);
void need_object(Reflection *reflection, Type *type);
// An array that is made at run time has the generic interfaces only if its type is compiled.
void need_array_of(Reflection *reflection, Type *type);

// survey.c
void survey_new_bodies(Reflection *reflection);
void note_named_type(Reflection *reflection, Assembly *named_by, Type *type);

// Keeps what F# reflects on, if the type is a printf format, a map, or a library's union or record.
void add_fsharp_needs(Reflection *reflection, Type *constructed);

// guesses.c
void add_generic_type(Reflection *reflection, Type *definition, Assembly *named_by);
void add_generic_method(Reflection *reflection, Type *owner, MethodDefinition *method);
bool accepts_arguments(const Generic *generic, const TypeList *types);
// Tries the next few lists of type arguments. Returns false if none was left, or the budget is spent.
bool guess_instances(Reflection *reflection);

// Notes a type that a container may be asked for: outside the framework, a constructor takes it or code names it.
void note_service(Reflection *reflection, Type *type);
void add_service_providers(Reflection *reflection);
