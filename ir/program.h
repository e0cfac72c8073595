// The whole program: its types, methods and data. It owns them all, in one arena.
// Only one thread may add to it. After reachability it is complete, and passes change nothing but function bodies.
#pragma once

#include "abi/late.h"
#include "abi/platform.h"
#include "base/map.h"
#include "ir/debug-info.h"
#include "ir/target.h"

// An address inside a Data. Exactly one of `data`, `type` and `method` is set.
typedef struct DataPointer {
    uint32_t offset;
    int32_t addend;
    Data *data;
    Type *type; // Its descriptor.
    Method *method;
} DataPointer;

// Bytes in the executable: a static field, a string literal, an array initialiser, an object made at build time.
struct Data {
    uint32_t id;      // Its index in program->data.
    const char *name; // Null for a string literal.
    uint32_t size, alignment;
    uint8_t *bytes; // Null means zeros. Zero under each pointer.
    VECTOR(DataPointer) pointers;
    Type *type;       // Set if it is an object. Its header is then the first of the pointers.
    Field *field;     // Set if it is the storage of a static field.
    bool is_constant; // It never changes at run time, so loads from it fold.
    bool is_root;     // The program may store references in it.
    bool is_interned; // A literal of code outside the class library, which String.IsInterned finds.
    bool is_reached;
};

// How the IR asks for what has not been read yet. All null for a program that is complete, as one parsed from text is.
typedef struct Loader {
    void *context;
    void (*load_hierarchy)(void *context, Type *type);
    void (*lay_out)(void *context, Type *type);
    // Gives the method a body that has been through the early passes, without reaching it. Null if it is native.
    Function *(*load_body)(void *context, Method *method);
    // The target of a virtual call on an object of exactly this type, or null.
    Method *(*resolve_virtual)(void *context, Type *type, Method *method);
} Loader;

// What a stable name of abi/late.h is made of. Its parts are `subject`, `head` and `arguments`, where those are set.
typedef struct NameSpelling {
    StableNameKind kind;
    uint32_t number, assembly;
    const Method *subject;
    const Type *head;
    const TypeList *arguments;
} NameSpelling;

// How the IR asks the front end for those.
typedef struct Speller {
    NameSpelling (*spell_type)(const Type *type);
    NameSpelling (*spell_method)(const Method *method);
    NameSpelling (*spell_static)(const Field *field);
} Speller;

// A function that a library offers to native code. The method is among the program's `exports` and `kept`.
typedef struct EntryPoint {
    const char *name;
    Method *method;
} EntryPoint;

// By Unsafe.As, a pointer or an explicit layout, a program may view an object as one of another type. That type is a
// disguise, and accesses through it may alias any others. These bits name whole kinds of disguise: arrays whose
// elements hold references, arrays whose elements have the size that disguise_bit was given, and all classes.
typedef enum Disguise {
    DISGUISED_REFERENCES = 1,
    DISGUISED_CLASSES = 1 << 17,
    DISGUISED_EVERYTHING = (1 << 18) - 1
} Disguise;

static inline uint32_t disguise_bit(uint32_t element_size) { return 1U << (element_size < 16 ? element_size : 16); }

// An assembly in an open program's cargo, for reports.
typedef struct CargoShare {
    const char *name;
    uint32_t size_in_bytes;
} CargoShare;

struct Program {
    Arena arena;
    Loader loader;
    CpuLevel cpu_level;
    Platform platform;
    OutputKind output_kind;
    DebugLevel debug_level;
    // It carries the late compiler, so more types and methods may come at run time, whatever reachability has found.
    bool is_open;
    bool has_linked_code; // Objects or archives are linked into it, if only a C library.
    bool is_static;       // It has its C library in it, and can load none.
    bool has_profile;     // The runs of its methods are measured, and are not to be estimated.
    TypeList types;
    MethodList methods;
    VECTOR(Data *) data;
    FieldList statics; // Those that have been given storage.
    BytesMap strings;
    Type *object_type, *string_type, *array_class, *runtime_type;

    // Filled by reachability, in the order in which it found them.
    bool is_complete;   // Nothing more is added to the lists below, or to the selectors' targets.
    MethodList reached; // Each has a body or a native symbol.
    MethodList exports; // The roots: methods with an export symbol.
    MethodList kept;    // The back end compiles these even if nothing calls them.
    VECTOR(EntryPoint) entry_points;
    StringList linked_symbols; // Of an open program: those that late code may call.
    const char *c_header;      // The text that declares them.
    TypeList constructed;
    VECTOR(Selector *) selectors;
    uint32_t thread_statics_size;
    // It may run managed code on several threads, so a collection can come between any two instructions, and a store
    // of a reference publishes the stores before it. docs/runtime.md says what code must then keep to.
    bool has_threads;
    uint32_t disguises;     // The Disguises. For classes, see also TypeUse.is_disguise.
    Data *cargo;            // Of an open program: its assemblies.
    const Speller *speller; // Likewise.
    VECTOR(CargoShare) cargo_shares;
};

// The native symbol of a P/Invoke that binds to linked code is its library, this mark, and its function.
enum { LINKED_SYMBOL_MARK = '!' };

static inline TargetFacts program_target(const Program *program) {
    return target_facts(program->platform, program->cpu_level);
}

// Whether it can call native code that is not the runtime's, and be called from there.
static inline bool meets_foreign_code(const Program *program) {
    return program_target(program).has_dynamic_loader || program->has_linked_code;
}

// Whether it is known that no other types and methods will ever exist.
static inline bool program_is_closed(const Program *program) { return program->is_complete && !program->is_open; }

// Whether the static's value was worked out at build time.
static inline bool is_prebuilt_static(const Field *field) {
    const TypeStartup *startup = field->owner->startup;
    return field->data && startup->constructor && startup->initialization == INITIALIZATION_DONE;
}

void program_free(Program *program);
Type *program_add_type(Program *program, TypeKind kind, Storage storage);
Method *program_add_method(Program *program, Type *owner, const char *name);
Data *program_add_data(Program *program, const char *name, uint32_t size, uint32_t alignment);
// The one string object with this text, which is `length` UTF-16 units at any alignment.
Data *program_string(Program *program, const void *utf16, uint32_t length);
// Decides that the type's static constructor runs at run time, and gives its ClassInitializer.
Data *program_add_initializer(Program *program, Type *type);
