// Types, fields and methods of the program, fully instantiated. Each exists once, so pointers compare.
// They live in the program's arena. While reachability runs they fill in on demand, through the program's loader.
// Once the program is closed, all that the IR mentions is complete and nothing here writes, so threads may share it.
#pragma once

#include "abi/type.h"
#include "base/buffer.h"
#include "base/vector.h"

typedef struct Program Program;
typedef struct Type Type;
typedef struct Field Field;
typedef struct Method Method;
typedef struct Selector Selector;
typedef struct Data Data;
typedef struct Function Function;
typedef struct MethodLines MethodLines;
typedef struct SourceVariable SourceVariable;
typedef VECTOR(Type *) TypeList;
typedef VECTOR(Field *) FieldList;
typedef VECTOR(Method *) MethodList;

// How a value is held. Variables and constants are never narrower than I4, and never STRUCT.
// Columns: name, text, size in bytes, the storage of a variable that holds it.
#define STORAGES(X)                                                                   \
    X(VOID, "void", 0, VOID)                                                          \
    X(I1, "i1", 1, I4)                                                                \
    X(U1, "u1", 1, I4)                                                                \
    X(I2, "i2", 2, I4)                                                                \
    X(U2, "u2", 2, I4)                                                                \
    X(I4, "i4", 4, I4)                                                                \
    X(I8, "i8", 8, I8) /* Also native integers and unmanaged pointers. */             \
    X(R4, "r4", 4, R4)                                                                \
    X(R8, "r8", 8, R8)                                                                \
    X(V16, "v16", 16, V16) /* Vectors. Each instruction says what their lanes are. */ \
    X(V32, "v32", 32, V32)                                                            \
    X(REF, "ref", 8, REF)       /* An object or null. */                              \
    X(BYREF, "byref", 8, BYREF) /* A managed pointer: it may point into an object. */ \
    X(STRUCT, "struct", 0, STRUCT)

#define AS_STORAGE(name, text, size, widened) STORAGE_##name,
typedef enum Storage { STORAGES(AS_STORAGE) STORAGE_COUNT } Storage;
#undef AS_STORAGE

const char *storage_name(Storage storage);
uint32_t storage_size(Storage storage);
Storage storage_widened(Storage storage);
static inline bool storage_is_vector(Storage storage) { return storage == STORAGE_V16 || storage == STORAGE_V32; }
// Vectors count too: they share the registers of floats, and no rule about integers holds of them.
static inline bool storage_is_float(Storage storage) {
    return storage == STORAGE_R4 || storage == STORAGE_R8 || storage_is_vector(storage);
}
// I8, REF and BYREF: any instruction takes one of these in place of another.
static inline bool storage_is_word(Storage storage) {
    return storage == STORAGE_I8 || storage == STORAGE_REF || storage == STORAGE_BYREF;
}

// A scalar inside a value type, however deeply nested.
typedef struct Part {
    uint32_t offset;
    Storage storage;
    Type *type;
    const char *name; // Such as "Start.X".
} Part;

enum { MOST_PARTS = 16 };

typedef struct EnumMember {
    const char *name;
    uint64_t value;
} EnumMember;

typedef enum Variance { INVARIANT, COVARIANT, CONTRAVARIANT } Variance;

typedef enum Initialization {
    INITIALIZATION_UNDECIDED,
    INITIALIZATION_DONE, // There is no static constructor, or it ran at build time.
    INITIALIZATION_AT_RUN_TIME,
} Initialization;

// What the program does with a type. Importing and reachability write this, and it only ever gains.
typedef struct TypeUse {
    bool is_constructed;    // The program can have an object of exactly this type.
    bool is_disguise;       // The program may view an object of another type as one of this.
    bool is_kept;           // It needs a descriptor even if no code mentions it.
    bool is_named;          // Reached code has a `typeof` of it.
    bool is_named_by_user;  // Code outside the framework has one, or reflection is known to ask for it.
    Method *constructed_by; // The first method that makes an object of it, or null.
} TypeUse;

// When a type's static constructor runs. The importer finds the constructor, and preinit or else reachability decides.
typedef struct TypeStartup {
    Initialization initialization;
    Method *constructor;
    Data *initializer;    // The ClassInitializer, for INITIALIZATION_AT_RUN_TIME.
    const char *obstacle; // Why preinit gave up, as a clause. Null if it did not try.
} TypeStartup;

struct Type {
    Program *program;
    void *source; // The loader's own.
    uint32_t id;  // Its index in program->types.
    TypeKind kind;
    Storage storage;
    uint32_t flags;       // TypeFlags. Those about references and finalizers come with the layout.
    uint32_t attributes;  // ECMA-335 II.23.1.15
    uint8_t element_code; // As in TypeDescriptor.
    uint8_t rank;
    uint16_t depth;                           // How deeply its arguments and elements nest.
    const char *name, *name_space, *assembly; // As in TypeDetails.
    Type *enclosing;
    Type *definition; // Of a generic instance.
    TypeList arguments;
    const uint8_t *variances; // One Variance for each argument, or null.
    Type *element;            // As in TypeDescriptor.
    VECTOR(EnumMember) enum_members;

    // Filled by type_load_hierarchy.
    bool has_hierarchy;
    Type *base;
    TypeList interfaces; // All of them, inherited ones too.

    // Filled by type_lay_out.
    bool has_layout;
    bool has_overlap; // Its fields share bytes, or may be reached as those of another type.
    bool is_flat;     // A value type whose `parts` are disjoint and hold all of its meaning.
    uint32_t size;    // Of a variable of this type: 8 for a reference.
    uint32_t alignment;
    uint32_t instance_size;      // As TypeDescriptor.base_size.
    uint32_t fields_end;         // The offset after its last field, where those of a subclass may start.
    FieldList fields;            // The instance fields that it declares.
    IndexList reference_offsets; // Rising. From the start of an unboxed value, or from a class object's header.
    VECTOR(Part) parts;          // By rising offset. At most MOST_PARTS.

    // The loader writes all of the above, and nothing else does. Others keep what they find in records of their own.
    TypeUse *use;
    TypeStartup *startup;
};

struct Field {
    void *source;
    const char *name;
    Type *owner;
    Type *type;
    uint32_t offset; // From a class object's header, an unboxed value's start, or, if thread static, the ThreadState.
    bool is_static, is_thread_static;
    // Nothing writes the field once its type or object is initialised. C#'s `readonly` alone does not ensure that.
    bool is_read_only;
    Data *data; // The storage of a static that is not thread static.
};

typedef enum MethodFlag {
    METHOD_IS_STATIC = 1 << 0,
    METHOD_NO_INLINING = 1 << 1,
    METHOD_AGGRESSIVE_INLINING = 1 << 2,
    METHOD_IS_FRAMEWORK = 1 << 3,  // From the framework or the stubs, so reports and debuggers leave it out.
    METHOD_IS_HIDDEN = 1 << 4,     // Stack traces leave it out.
    METHOD_NEVER_RETURNS = 1 << 5, // Its body has no `return`.
    METHOD_IS_PURE = 1 << 6,       // A native function of its arguments alone, which cannot throw: sin, fmod.
    METHOD_IS_REACHED = 1 << 7,
    METHOD_IS_TRUSTED = 1 << 8, // Its CIL comes from a C# compiler and follows no null pointer. Its `this` is not null.
    METHOD_KEEPS_SMALL = 1 << 9,  // It is not worth the optimisations that make code grow.
    METHOD_IS_LATE = 1 << 10,     // It has no body, and is compiled when it is first called.
    METHOD_IS_MEASURED = 1 << 11, // A profile has given its runs, and the odds of its branches.
    METHOD_IS_HOT = 1 << 12,      // It runs so often that it is worth those optimisations all the same.
    METHOD_IS_UNUSED = 1 << 13,   // It never ran while a profile was taken, so only its size matters.
    METHOD_FRAMEWORK_FLAGS = METHOD_IS_FRAMEWORK | METHOD_IS_TRUSTED | METHOD_KEEPS_SMALL,
} MethodFlag;

struct Method {
    void *source;
    uint32_t id; // Its index in program->methods.
    uint32_t flags;
    uint32_t runs; // How often it is called, as measured or estimated. See weights.h.
    const char *name;
    const char *role; // For a thunk or a filter: what it is to the method whose name it has, such as "unbox".
    Type *owner;
    TypeList arguments;
    // The signature as in C#, with `this` first. Calls in the IR pass scalars only: see Function.
    TypeList parameters;
    Type *result;
    const char *trace_type, *trace_name; // As in MethodName. Filled when it is reached.
    const char *trace_assembly;          // Likewise: the Source of what it throws.
    const char *native_symbol;           // It is this function of the runtime, and has no body.
    const char *export_symbol;           // The runtime or the back end calls it by this name.
    const MethodLines *lines;            // With -g, if its PDB has any.
    Function *body;
    Selector *selector; // If it is called virtually.
};

static inline bool method_keeps_small(const Method *method) {
    return (method->flags & (METHOD_KEEPS_SMALL | METHOD_IS_HOT)) == METHOD_KEEPS_SMALL;
}

// What a virtual call runs for an object of exactly this type. For a box, the method takes the box as `this`.
typedef struct Target {
    Type *type;
    Method *method;
} Target;
typedef VECTOR(Target) TargetList;

// A virtual method of a class or an interface, with its type arguments, as something to dispatch on.
struct Selector {
    Method *method;
    TargetList targets; // One for each constructed type that can be the receiver, unless it is searched.
    // Only in an open program: it has no slot, so the late compiler finds its targets. Those listed are only hints.
    bool is_searched;
};

// The type that the object of a virtual call must have. A [PerType] stub is static, and takes the object first.
static inline Type *selector_receiver(const Selector *selector) {
    const Method *method = selector->method;
    return (method->flags & METHOD_IS_STATIC) && method->parameters.count ? method->parameters.items[0] : method->owner;
}

static inline uint32_t descriptor_flags(const Type *type) {
    return type->flags | (type->use->is_constructed ? TYPE_IS_CONSTRUCTED : 0);
}

void type_load_hierarchy(Type *type);
void type_lay_out(Type *type);

static inline bool type_is_array(const Type *type) { return type->kind == TYPE_VECTOR || type->kind == TYPE_ARRAY; }
// As far as its kind and flags tell. A Nullable and a ref struct have boxes only inside reflection, if at all.
static inline bool type_can_have_objects(const Type *type) {
    return !(type->flags & (TYPE_IS_OPEN | TYPE_IS_ABSTRACT | TYPE_IS_BYREF_LIKE)) && type->kind != TYPE_INTERFACE &&
           type->kind <= TYPE_ARRAY && type->storage != STORAGE_VOID;
}
// Whether its subtypes are a TypeSet and not a range of numbers.
static inline bool type_has_subtype_set(const Type *type) {
    return type->kind == TYPE_INTERFACE || type_is_array(type) || (type->flags & TYPE_IS_VARIANT);
}

// Whether an object of exactly type `from`, boxed if need be, passes a cast to `to` (ECMA-335 I.8.7).
bool type_is_assignable(Type *from, Type *to);
// Whether `from` is `to`, or an instance of the same definition that variance lets stand for it.
bool type_is_variant_of(Type *from, Type *to);
// Whether an array of `from` is an array of `to`.
bool type_fits_as_element(Type *from, Type *to);
// Whether a box of `from` can be unboxed as `to`.
bool type_unboxes_as(const Type *from, const Type *to);
// Whether a reference of this static type can only be null or an object of exactly this type.
bool type_is_exact(const Type *type);

// Names as in C#, with namespaces: System.Collections.Generic.List<int>.Add(int).
void type_print_name(Buffer *text, const Type *type);
void method_print_name(Buffer *text, const Method *method);
const char *type_name(Arena *arena, const Type *type);
const char *method_name(Arena *arena, const Method *method);
