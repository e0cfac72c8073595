// Machine code for one function, before it has an address. Functions compile in parallel.
#pragma once

#include "abi/helpers.h"
#include "ir/function.h"

typedef enum FixupKind {
    FIXUP_METHOD, // Its code, or its native symbol.
    FIXUP_HELPER,
    FIXUP_TYPE,
    FIXUP_DATA,
    FIXUP_CONSTANT, // Read-only bytes, aligned to their size, which functions share.
} FixupKind;

// The int32 at `offset` becomes: the target's address + addend - the address of that int32.
typedef struct Fixup {
    FixupKind kind;
    uint32_t offset;
    int32_t addend;
    uint16_t constant_size; // 16 or 32.
    bool is_call;           // The method's address goes nowhere but into the program counter.
    union {
        Method *method;
        Helper helper;
        Type *type;
        Data *data;
        uint64_t constant[4];
    };
} Fixup;

enum { NO_HANDLER = -1 };

// As HandlerEntry in abi/image.h.
typedef struct CodeHandler {
    const Handler *handler;
    uint32_t entry_offset;
    int32_t shared_offset;
    int32_t outer; // An index in code->handlers, or NO_HANDLER.
} CodeHandler;

// As CodeSite in abi/image.h. It need be right only for calls and for instructions that can fault.
typedef struct CodeRange {
    uint32_t start_offset;
    int32_t handler;
    const InlineSite *site;
} CodeRange;

typedef enum PositionKind {
    POSITION_BLOCK,       // One for each block of machine->layout.
    POSITION_INSTRUCTION, // One for each of their machine instructions, even if it has no bytes.
    POSITION_SLOW_PATH,
    POSITION_TABLE, // Of a switch: data, not instructions.
} PositionKind;

// What the bytes from here to the next position are for.
typedef struct CodePosition {
    PositionKind kind;
    uint32_t offset;
    const Instruction *origin; // It has the CIL offset and the inline site. Null for frames, spills and the like.
} CodePosition;

typedef struct Code {
    Buffer bytes;
    uint32_t alignment;
    bool is_frameless;
    VECTOR(Fixup) fixups;
    VECTOR(CodeHandler) handlers;
    VECTOR(CodeRange) ranges;
    Buffer frame_map;               // As in abi/frame-map.h, or empty.
    VECTOR(CodePosition) positions; // In order. Empty unless the options ask for them.
} Code;

// A class and those that derive from it have exactly the numbers from `number` to `last_subtype`.
// A type that is made at run time has an empty range, and only a helper can test for it.
typedef struct TypeRange {
    uint32_t number, last_subtype;
} TypeRange;

// What is decided for the program as a whole before any code is made. The linker fills it in. A table may be null if
// the function makes no cast or no virtual call.
typedef struct LinkFacts {
    const TypeRange *type_ranges;     // By the id of the type.
    const uint32_t *selector_slots;   // By the id of the selector's method: the index in TypeDescriptor.methods.
    const uint32_t *selector_numbers; // Likewise, in an open program: what a call passes.
    // Every call leaves at least this many bytes for arguments on the stack, so that any tail call can be a jump.
    uint32_t tail_call_room;
} LinkFacts;

typedef struct Processor Processor; // Each processor's folder has one, such as x86_processor in backend/x86/x86.h.
typedef struct MachineObserver MachineObserver;

typedef struct CodeOptions {
    const Processor *processor;
    LinkFacts link;
    bool prefers_size;
    bool records_positions;          // Fills in Code.positions.
    const MachineObserver *observer; // Or null.
} CodeOptions;

// The function is in SSA, has no unreachable blocks and no critical edges, and has its blocks in layout order.
// The result lives in the function's arena. Its fixups name only helpers, what the IR mentions, and the `initializer`
// of a type in a check_init.
Code *generate_code(Function *function, const CodeOptions *options, Arena *scratch);
