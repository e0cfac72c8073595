// What an open program holds for its late compiler, and how that reports to the stubs.
#pragma once

#include "abi/image.h"

// The exception that a failed request throws. corlib-stubs/Late/Late.cs mirrors this.
typedef enum LateFailureKind {
    FAILS_AS_FILE_NOT_FOUND, // The first four are the LoadFailureKinds.
    FAILS_AS_TYPE_LOAD,
    FAILS_AS_MISSING_METHOD,
    FAILS_AS_MISSING_FIELD,
    FAILS_AS_BAD_IMAGE,
    FAILS_AS_INVALID_PROGRAM,
    FAILS_AS_NOT_SUPPORTED,
    FAILS_AS_ARGUMENT,
    FAILS_AS_OUT_OF_MEMORY,
} LateFailureKind;

// A stable name says which type, method or static is meant, in terms that both compilers share. The last column says
// what the name leads to, if the image has that.
//
// | Kind             | number                  | parts                  | value                                    |
// |------------------|-------------------------|------------------------|------------------------------------------|
// | DEFINITION       | token, in `assembly`    |                        | Its descriptor, as for all types         |
// | PARAMETER        | position                | definition             |                                          |
// | PLACEHOLDER      | position * 2 + method's |                        |                                          |
// | INSTANCE         |                         | definition, arguments  |                                          |
// | HOLDER           | element code, rank << 8 | element                |                                          |
// | FUNCTION_POINTER | calling convention      | parameters, result     |                                          |
// | METHOD           | token, in `assembly`    | owner, arguments       | Its entry                                |
// | THUNK            | kind, index << 8        | the method that it has | Likewise                                 |
// | STATIC           | token                   | owner                  | Its storage                              |
// | THREAD_STATIC    | token                   | owner                  | No Relative: its offset                  |
// | FIELD_DATA       | size, in `assembly`     |                        | The data that static fields share        |
// | INITIALIZER      |                         | type                   | Its ClassInitializer, or null if it ran  |
// | SELECTOR         |                         | method                 | No Relative: its number                  |
typedef enum StableNameKind {
    NO_NAME,
    NAME_DEFINITION,
    NAME_PARAMETER,
    NAME_PLACEHOLDER,
    NAME_INSTANCE,
    NAME_HOLDER,
    NAME_FUNCTION_POINTER,
    NAME_METHOD,
    NAME_THUNK,
    NAME_STATIC,
    NAME_THREAD_STATIC,
    NAME_FIELD_DATA,
    NAME_INITIALIZER,
    NAME_SELECTOR,
} StableNameKind;

// The distance of an IndexEntry from the start of LateIndex.entries, in bytes. Zero is none.
typedef uint32_t NameId;

typedef struct StableName {
    uint32_t kind : 4, part_count : 12;
    uint32_t assembly : 16; // Its number in the cargo.
    uint32_t number;
} StableName;

typedef struct IndexEntry {
    Relative value;
    StableName name;
    NameId parts[];
} IndexEntry;

typedef struct EarlyType {
    NameId name;
    // An object that is one of these needs so many slots in its method table. For a generic definition, this covers all
    // of its instances.
    uint32_t slot_count;
} EarlyType;

typedef struct EarlySelector {
    NameId method;
    uint32_t slot;
} EarlySelector;

typedef struct EarlySymbol {
    Relative name, address;
} EarlySymbol;

// What the late compiler must know of the code that was compiled ahead of time.
typedef struct LateIndex {
    Relative cargo;   // The assemblies and the settings.
    Relative entries; // IndexEntries, one after another.
    Relative buckets; // NameId[bucket_count], a power of two. A search goes up from hash_name to the first zero.
    uint32_t bucket_count;
    Relative types;     // EarlyType, by the number of the type.
    Relative functions; // NameId, in the order of Image.functions.
    Relative selectors; // EarlySelector, by the number that a virtual call passes.
    uint32_t selector_count;
    Relative literals; // See INTERNED_MARK.
    uint32_t literal_count;
    Relative
        symbols; // EarlySymbol[symbol_count], as strcmp orders their names: the runtime's functions and the exports.
    uint32_t symbol_count;
    uint32_t most_slots;
    uint32_t tail_call_room;
    uint32_t optimization_level;
} LateIndex;

// LateIndex.literals is a Relative to each string object, by length and then as memcmp orders their text. This is added
// for one that String.IsInterned finds.
enum { INTERNED_MARK = 1 };

// A method that has no code yet is entered by a jump through `target`, with the cell's address in the scratch register.
typedef struct LateCell {
    const void *target;     // LATE_CALL_SYMBOL, until the method has been compiled.
    uint64_t method;        // In the image, a NameId plus one, which is odd. Otherwise the late compiler's Method.
    const void *quick_code; // See late/quick-code.h.
    int64_t calls_left;     // With rounds of its loops, before the method is compiled again to be fast.
} LateCell;

#define LATE_CALL_SYMBOL "pencil_late_call"
#define LATE_RUNTIME_SYMBOL "pencil_late_runtime" // See runtime/late-runtime.h.

// In an open program, a virtual call passes the number of its selector in the scratch register. So a slot may hold this
// function, which finds the target by that number, and selectors may share a slot even in one type.
#define LATE_DISPATCH_SYMBOL "pencil_late_dispatch"

// For a selector that is always searched, as one is that only late code calls.
#define NO_SLOT UINT32_MAX

// Which method a frame has. In the image it is odd, and holds an assembly's number in the cargo and a token. Otherwise
// it is the late compiler's Method.
typedef uint64_t FrameMethod;

static inline FrameMethod early_frame_method(uint32_t assembly, uint32_t token) {
    return ((uint64_t)assembly << 32 | token) << 1 | 1;
}

// In an open program, each InlinedFrame that has a type is the start of one of these.
typedef struct KnownFrame {
    InlinedFrame frame;
    Relative method; // FrameMethod. Null for a frame that is there only to name an assembly.
} KnownFrame;
