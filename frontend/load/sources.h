// The metadata behind the IR's types, methods and fields, which each has as its `source`.
#pragma once

#include "abi/element-code.h"
#include "frontend/load/problem.h"
#include "frontend/read/assembly.h"

typedef struct Definition Definition;
typedef struct Builder Builder;

// A TypeDef, or a type that was not found.
struct Definition {
    Assembly *assembly;
    Token token;
    Type *type; // If it is generic, the open definition.
    Type *open_instance;
    TokenRange fields, methods, overrides;
    Definition *real; // What an alias in the stubs stands for.
    VECTOR(Definition *) aliases;
    bool is_bound;         // See stubs.h.
    BytesMap method_names; // The first method of each name, once one is looked for.
};

struct MethodDefinition {
    Definition *owner;
    Token token;
    const char *name;
    uint16_t flags, impl_flags;
    Cursor signature;
    MethodDefinition *next_overload;
    MethodDefinition *slot;        // Of a virtual method, once known: the one that introduced its slot.
    MethodDefinition *real;        // What a member of an alias stands for.
    MethodDefinition *replacement; // The stub whose body runs instead.
    const char *native_symbol;
    bool is_per_type, is_pure; // As the attributes of the stubs say.
};

// What !N and !!N stand for. Where a list is null, they are placeholders that equal only themselves.
typedef struct Scope {
    const TypeList *type_arguments, *method_arguments;
} Scope;

typedef struct TypeSource {
    Definition *definition; // Null for arrays, pointers and placeholders.
    const Problem *problem;
    uint32_t weight;   // The number of types in its name.
    uint32_t position; // Of a placeholder. For a function pointer, its calling convention.
    bool is_method_placeholder;
    bool is_loading, is_laying_out;
    bool is_named_as_value; // A signature calls it a struct. That is all that is known of a missing type.
    bool is_named_as_class;
    bool has_stand_in;           // It is stand_in_type, or is made of that.
    bool is_checked;             // type_load_problem has looked at it.
    const Problem *load_problem; // What that has found.
    uint32_t declared_count; // How many of its `interfaces`, from the first, it names itself or through one another.
    Type *vector, *pointer, *byref;
} TypeSource;

typedef enum MethodKind {
    METHOD_DEFINED,
    METHOD_OF_ARRAY,         // .ctor, Get, Set or Address.
    METHOD_FILTER,           // Clause `index` of `subject`.
    METHOD_UNBOX,            // Runs `subject` on the contents of a box.
    METHOD_OPEN_DELEGATE,    // Drops a delegate's target, and runs `subject`.
    METHOD_POINTER_DELEGATE, // The code of an open delegate that was made from a pointer. `subject` is its Invoke.
    METHOD_MULTICAST,        // Runs `subject`, an Invoke, on each delegate of a list.
    METHOD_LOCKED_BODY,      // The CIL of a synchronized method.
    METHOD_NO_TARGET,        // Throws, as a call of `subject` has no implementation (`index` 0) or several (1).
    METHOD_NATIVE,           // The runtime's function that `subject`, a P/Invoke, calls.
    METHOD_NATIVE_DELEGATE,  // The code of a delegate that was made from a native function. `subject` is its Invoke.
    METHOD_CALLBACK,         // What native code calls to run `subject`.
    METHOD_CALLBACK_BODY,    // The part of that which runs as managed code.
    METHOD_DYNAMIC_TARGET,   // Asks an IDynamicInterfaceCastable what to run for `subject`, and runs it.
    METHOD_GENERATED,        // Its `generate` builds it.
} MethodKind;

typedef struct MethodSource {
    MethodKind kind;
    MethodDefinition *definition;
    Method *subject;
    uint32_t index;
    const Problem *problem;
    void (*generate)(Builder *builder); // If set, it builds the body from `detail`.
    const void *detail;

    // The importer's own.
    Function *unsimplified; // Imported, and waiting for the early passes.
    bool is_importing;
    bool lacks_assembly; // Its body throws for want of one.
    bool is_provisional; // Its body may be built again once reachability knows more.

    bool is_judged, is_shared; // For frontend/shared-instances.c.
    struct MethodChain *chain; // Reachability's own.
} MethodSource;

typedef struct FieldSource {
    Token token;
    const Problem *problem;
} FieldSource;

static inline TypeSource *type_source(const Type *type) { return type->source; }
static inline MethodSource *method_source(const Method *method) { return method->source; }
static inline FieldSource *field_source(const Field *field) { return field->source; }
static inline Definition *type_definition(const Type *type) { return type_source(type)->definition; }
static inline MethodDefinition *method_definition(const Method *method) { return method_source(method)->definition; }
static inline Scope type_scope(const Type *type) { return (Scope){&type->arguments, NULL}; }
static inline Scope method_scope(const Method *method) {
    return (Scope){&method->owner->arguments, &method->arguments};
}
