// What the parts of the front end share: the metadata behind the IR's types and members, and the state of a run.
#pragma once

#include "abi/element-code.h"
#include "frontend/frontend.h"
#include "frontend/read/metadata.h"
#include "frontend/read/pe.h"

typedef struct Assembly Assembly;
typedef struct Definition Definition;
typedef struct MethodDefinition MethodDefinition;
typedef struct Intrinsic Intrinsic;
typedef struct Pdb Pdb;
typedef struct Builder Builder;

// As LoadFailures.Kind in the stubs.
typedef enum LoadFailureKind { LACKS_ASSEMBLY, LACKS_TYPE, LACKS_METHOD, LACKS_FIELD } LoadFailureKind;

// An exception that .NET throws when something is missing.
typedef struct LoadFailure {
    LoadFailureKind kind;
    const char *name, *message;
    Assembly *home; // Of a type that it lacks.
} LoadFailure;

// Why a type or a member cannot be used. It matters only if code that can run uses it.
typedef struct Problem {
    const char *message;
    bool is_fatal;              // The input is damaged. Otherwise it is a warning and a throw.
    bool needs_system;          // A kernel has reached a system call.
    const LoadFailure *failure; // Null if it is pencil that lacks something, and not the program.
} Problem;

// ECMA-335 II.23.1
enum {
    TYPE_ATTRIBUTE_NESTED_PUBLIC = 0x2,
    TYPE_ATTRIBUTE_VISIBILITY_MASK = 0x7,
    TYPE_ATTRIBUTE_SEQUENTIAL = 0x8,
    TYPE_ATTRIBUTE_EXPLICIT = 0x10,
    TYPE_ATTRIBUTE_INTERFACE = 0x20,
    TYPE_ATTRIBUTE_ABSTRACT = 0x80,
    TYPE_ATTRIBUTE_SEALED = 0x100,
    TYPE_ATTRIBUTE_BEFORE_FIELD_INIT = 0x100000,
    MEMBER_ACCESS_MASK = 0x7,
    MEMBER_FAMILY = 0x4,
    MEMBER_FAMILY_OR_ASSEMBLY = 0x5,
    MEMBER_PUBLIC = 0x6,
    MEMBER_STATIC = 0x10,
    FIELD_INIT_ONLY = 0x20,
    FIELD_LITERAL = 0x40,
    FIELD_HAS_RVA = 0x100,
    METHOD_FINAL = 0x20,
    METHOD_VIRTUAL = 0x40,
    METHOD_NEW_SLOT = 0x100,
    METHOD_ABSTRACT = 0x400,
    METHOD_SPECIAL_NAME = 0x800,
    METHOD_PINVOKE = 0x2000,
    IMPL_CODE_TYPE_MASK = 0x3,
    IMPL_RUNTIME = 0x3,
    IMPL_NO_INLINING = 0x8,
    IMPL_SYNCHRONIZED = 0x20,
    IMPL_NO_OPTIMIZATION = 0x40,
    IMPL_AGGRESSIVE_INLINING = 0x100,
};

struct Assembly {
    Frontend *frontend;
    const char *path, *name, *display_name;
    PeFile pe;
    Metadata metadata;
    bool is_framework;     // Part of the framework, a newer build of such a part, or the stubs.
    bool wraps_exceptions; // Its handlers see a thrown object that is no Exception as a RuntimeWrappedException.
    enum { MAKER_UNKNOWN, MADE_BY_USER, MADE_BY_OTHERS } maker; // Reflection finds out when it first asks.
    BytesMap type_tokens;                                       // The TypeDefs and ExportedTypes, by name.
    BytesMap messages;                                          // Its string resources, by UTF-16 key.
    Pdb *pdb;                                                   // Null until it is first asked for.
    // By row, filled on demand.
    Definition **definitions, **referenced_types;
    MethodDefinition **methods, **referenced_methods;
};

// A TypeDef, or a type that was not found.
struct Definition {
    Assembly *assembly;
    Token token;
    Type *type; // If it is generic, the open definition.
    Type *open_instance;
    const char *trace_name;
    TokenRange fields, methods, overrides;
    Definition *real; // What an alias in the stubs stands for.
    VECTOR(Definition *) aliases;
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
    const char *native_symbol, *trace_name;
    uint32_t recursive_count; // Of its instances that were reached through another of them.
    bool is_per_type, is_pure;
    bool has_sought_intrinsic;
    const Intrinsic *intrinsic;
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
    bool is_named_as_value;      // By a signature. That is all that is known of a missing type.
    bool is_checked;             // By type_load_problem,
    const Problem *load_problem; // which has found this.
    uint32_t declared_count; // How many of its `interfaces`, from the first, it names itself or through one another.
    Type *vector, *pointer, *byref;
    Method *constructed_by;
    bool is_named; // Reached code has a `typeof` of it.
    bool is_named_by_user;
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
    METHOD_GENERATED,        // Its `generate` builds it.
} MethodKind;

typedef struct MethodSource {
    MethodKind kind;
    MethodDefinition *definition;
    Method *subject;
    uint32_t index;
    const Problem *problem;
    Method *reached_from;
    Method *called_by; // The first to call it virtually.
    Method *cause;     // What was being scanned when it was reached: its caller, or what constructs its receiver.
    void (*generate)(Builder *builder); // If set, it builds the body from `detail`.
    const void *detail;
    bool is_importing, is_surveyed;
    bool is_provisional; // Its body may be built again once reachability knows more.
} MethodSource;

// A method or a field whose handle the program takes.
typedef struct NamedMember {
    Type *owner;
    MethodDefinition *method;
    TypeList arguments;
    Token field;
    Method *code; // What a delegate to it points to, if that is how it is named.
} NamedMember;

typedef struct FieldSource {
    Token token;
    const Problem *problem;
} FieldSource;

// A method that was built to know the native forms of so many types.
typedef struct FormFinder {
    Method *method;
    uint32_t type_count;
} FormFinder;

struct Frontend {
    Program *program;
    Arena *arena;
    FrontendOptions options;
    Diagnostics *diagnostics;
    const char *framework;
    VECTOR(Assembly *) assemblies;
    BytesMap assembly_names;
    Assembly *input, *core, *stubs;
    MethodDefinition *entry_point; // Null in a library.
    bool names_variables;          // From metadata and PDBs, for people to read.
    StringList pdb_files, pdb_warnings;
    MethodList extra_roots; // Reached, and these types constructed, whether or not the program needs them.
    TypeList extra_types;
    VECTOR(NamedMember) named_members;
    bool is_speculating;          // What is reached from now on is there only because reflection might use it.
    MethodList one_thread_bodies; // Built on the assumption that the program has one thread.
    FormFinder form_finders[2];   // For layouts, and for delegates.
    BytesMap shapes;              // Types and methods, by what they are made from.
    BytesMap known;               // Types, methods and fields that the compiler names.
    BytesMap intrinsics;
    Map fields;              // By type and row.
    Map field_aliases;       // From a token of the stubs to that of the real field.
    Map field_sections;      // The Data that fields share, by where its section ends in the mapped file.
    VECTOR(Data *) literals; // Of imported code outside the class library, with repeats.
    Map reported;
    Map problems; // By the id of the string that an `unsupported` instruction throws.
    Type *primitives[ELEMENT_CODE_COUNT];
    Type *broken_type;              // Stands for any type after an error.
    uint32_t deep_instance_count;   // Of reached methods whose type arguments nest deeply.
    uint32_t nesting;               // Of the loader's recursion.
    uint32_t import_depth;          // Importing one method can import another, to see whether it returns a constant.
    VECTOR(Arena *) scratch_arenas; // One for each depth.
};

static inline TypeSource *type_source(const Type *type) { return type->source; }
static inline MethodSource *method_source(const Method *method) { return method->source; }
static inline FieldSource *field_source(const Field *field) { return field->source; }
static inline Definition *type_definition(const Type *type) { return type_source(type)->definition; }
static inline MethodDefinition *method_definition(const Method *method) { return method_source(method)->definition; }
static inline bool has_failed(const Frontend *frontend) { return frontend->diagnostics->error != NULL; }
static inline Scope type_scope(const Type *type) { return (Scope){&type->arguments, NULL}; }
static inline Scope method_scope(const Method *method) {
    return (Scope){&method->owner->arguments, &method->arguments};
}

__attribute__((format(printf, 3, 4))) static inline const Problem *new_problem(Frontend *frontend, bool is_fatal,
                                                                               const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Problem problem = {.message = arena_vformat(frontend->arena, format, arguments), .is_fatal = is_fatal};
    va_end(arguments);
    return arena_copy(frontend->arena, &problem, sizeof problem);
}

// Guards a recursion whose depth the input decides. If it returns true, the caller ends with frontend->nesting--.
static inline bool enter_nested(Frontend *frontend, const Assembly *assembly) {
    enum { DEEPEST_NESTING = 2000 };
    if (frontend->nesting >= DEEPEST_NESTING) {
        report_error(frontend->diagnostics, "%s: its types are defined in terms of themselves, or nest over %d deep",
                     assembly->path, DEEPEST_NESTING);
    }
    if (has_failed(frontend)) return false;
    frontend->nesting++;
    return true;
}
