// Objects and their type descriptors, as compiled code, the runtime and the stubs see them.
// corlib-stubs/Types/TypeDescriptor.cs mirrors this file.
#pragma once

#include <stddef.h>
#include <stdint.h>

// A pointer stored as its distance in bytes from the field that holds it, so it needs no relocation. Zero is null.
typedef int32_t Relative;

static inline const void *relative_target(const Relative *field) {
    const char *origin = (const char *)field;
    __asm__("" : "+r"(origin)); // Or the C compiler takes the target to lie in the same object as the field.
    return *field ? origin + *field : NULL;
}

// An object starts with the address of its descriptor and has no other header. Objects never move.
// The class library's own code assumes these offsets.
enum {
    OBJECT_DATA_OFFSET = 8,
    LENGTH_OFFSET = 8,       // An int32 in both arrays and strings. For T[,] it counts all elements.
    STRING_DATA_OFFSET = 12, // UTF-16, then a NUL.
    VECTOR_DATA_OFFSET = 16, // T[]. In T[,] and T[*], `rank` lengths and `rank` lower bounds (int32) come first.
    SMALLEST_OBJECT_SIZE = 16,
};

typedef enum TypeKind {
    TYPE_CLASS,
    TYPE_INTERFACE,
    TYPE_VALUE,  // Structs, enums and primitives. Their descriptor is also that of the box.
    TYPE_VECTOR, // T[]
    TYPE_ARRAY,  // T[,] and T[*]
    TYPE_POINTER,
    TYPE_BYREF,
    TYPE_FUNCTION_POINTER,
    TYPE_PARAMETER, // A generic parameter of an open type.
} TypeKind;

typedef enum TypeFlag {
    TYPE_HAS_REFERENCES = 1 << 0, // In an instance, a box, or an array's elements.
    TYPE_HAS_FINALIZER = 1 << 1,
    TYPE_IS_ENUM = 1 << 2,
    TYPE_IS_FLAGS_ENUM = 1 << 3,
    TYPE_IS_NULLABLE = 1 << 4, // Nullable<T>
    TYPE_IS_BYREF_LIKE = 1 << 5,
    TYPE_IS_DELEGATE = 1 << 6, // Derives from MulticastDelegate.
    TYPE_IS_SEALED = 1 << 7,
    TYPE_IS_ABSTRACT = 1 << 8,
    TYPE_IS_OPEN = 1 << 9,                 // A generic definition or parameter, or built from one.
    TYPE_IS_VARIANT = 1 << 10,             // An instance of a generic with an `in` or `out` parameter.
    TYPE_HAS_LONG_MAP = 1 << 11,           // See TypeDescriptor.references.
    TYPE_IS_MADE_AT_RUN_TIME = 1 << 12,    // It has the number of its nearest base that has one, and no subtypes.
    TYPE_IS_CONSTRUCTED = 1 << 13,         // The program can have an object of exactly this type.
    TYPE_HAS_CRITICAL_FINALIZER = 1 << 14, // Derives from CriticalFinalizerObject, so it is finalized last.
    // A struct that C would lay out alike: its layout is not automatic, and each field is a number, an enum, a pointer
    // or such a struct. bool and char are not numbers. It comes with the layout.
    TYPE_IS_BLITTABLE = 1 << 15,
    TYPE_IS_DYNAMIC_CASTABLE = 1 << 16, // A class that is an IDynamicInterfaceCastable. It comes with the hierarchy.
    // In an open program, it lacks its set of subtypes, as that is large and no early code tests for the type.
    TYPE_IS_UNLISTED = 1 << 17,
} TypeFlag;

// A descriptor is itself the System.RuntimeType object of its type: `typeof` is its address and `GetType` is one load.
typedef struct TypeDescriptor {
    const struct TypeDescriptor *header; // RuntimeType's descriptor.
    // Bit N says that word N is a reference, counted from the object's header, or from the start of each element of
    // an array. With TYPE_HAS_LONG_MAP, the low half is a Relative to a ReferenceMap instead.
    uint64_t references;
    // Of an instance or a box with its header, a multiple of 8 and at least SMALLEST_OBJECT_SIZE.
    // For an array, the offset of its elements. For a string, 14: with the NUL.
    uint32_t base_size;
    uint32_t element_size; // Of an array's or a string's element. For a value type, its unboxed size.
    // Types are numbered so that a class and those that derive from it are exactly number..last_subtype.
    uint32_t number;
    uint32_t last_subtype;
    uint32_t flags;
    uint8_t kind;
    uint8_t element_code; // ECMA-335 II.23.1.16. An enum has that of its underlying type.
    uint8_t rank;         // For a method's generic parameter, its position.
    uint8_t argument_count;
    Relative base;     // TypeDescriptor
    Relative element;  // TypeDescriptor: what an array, pointer, byref or Nullable holds, or an enum's underlying type.
    Relative subtypes; // TypeSet. Interfaces, arrays and variant delegates have one, in place of the range.
    Relative details;  // TypeDetails. Arrays, pointers and byrefs have none.
    const void *methods[]; // By selector slot. Class, interface and generic virtual calls all go through here.
} TypeDescriptor;

typedef struct ReferenceMap {
    uint32_t count;
    uint32_t offsets[]; // In bytes, rising.
} ReferenceMap;

// The numbers of the types that can be assigned to a type, itself included.
typedef struct TypeSet {
    uint32_t first;
    uint32_t count;
    uint8_t bits[]; // Bit N, least significant first, stands for number first + N.
} TypeSet;

// Text is UTF-8 and ends with a NUL.
typedef struct TypeDetails {
    Relative name;        // As in metadata: List`1.
    Relative name_space;  // Null for none, and for a nested type.
    Relative assembly;    // Its full display name.
    Relative enclosing;   // TypeDescriptor
    Relative definition;  // TypeDescriptor of the generic definition, for an instance.
    Relative members;     // EnumMembers
    uint32_t attributes;  // ECMA-335 II.23.1.15
    Relative arguments[]; // TypeDescriptors. Those of a generic definition are its parameters.
} TypeDetails;

// Aligned to 8. In metadata order.
typedef struct EnumMembers {
    uint32_t count;
    Relative names;    // `count` texts, one after another.
    uint64_t values[]; // Zero-extended from the underlying type.
} EnumMembers;

// The state of a static constructor that runs at run time. The collector sees `failure`.
typedef struct ClassInitializer {
    uint64_t pending; // Zero once the constructor has returned. It starts as 1; other values are the stubs' own.
    void (*constructor)(void);
    const TypeDescriptor *type;
    void *failure;
} ClassInitializer;

_Static_assert(offsetof(TypeDescriptor, methods) == 56, "TypeDescriptor.cs has the same layout");
