// The tables that pencil writes into an executable for the runtime.
//
// Frames are chained through rbp, in the runtime too. A function with handlers saves every callee-saved register
// itself and expects nothing in a register at a handler, so unwinding restores no register but rbp.
#pragma once

#include "abi/type.h"

typedef enum HandlerKind {
    HANDLER_CATCH,   // Takes exceptions of a class and its subclasses.
    HANDLER_FILTER,  // Takes those for which `int32_t filter(void *exception, void *shared)` is not zero.
    HANDLER_CLEANUP, // A finally or fault. It ends with pencil_resume(exception, token).
} HandlerKind;

// A handler is entered with its function's rbp, the exception in rax and an opaque token in rdx. It sets rsp itself.
typedef struct HandlerEntry {
    uint32_t kind;
    uint32_t entry_offset; // From the start of the function.
    Relative test;         // The TypeDescriptor of a catch, or the code of a filter.
    int32_t shared_offset; // A filter's `shared` is rbp plus this.
    Relative outer;        // The HandlerEntry to try next.
} HandlerEntry;

// What holds for the code from `start_offset` up to the next site. Look up a return address less one.
typedef struct CodeSite {
    uint32_t start_offset;
    Relative handler; // The innermost HandlerEntry.
    Relative inlined; // The innermost InlinedFrame.
} CodeSite;

// A stack trace shows `type`, a dot, then `method`. Both are UTF-8 and end with a NUL.
typedef struct MethodName {
    Relative type;
    Relative method; // Null for a method that stack traces hide.
} MethodName;

// A method of a state machine is shown as the one that it was written as. In `method`, one of these follows that text,
// and then its true name. corlib-stubs/Reflection/StackFrames.cs knows them too.
enum { ITERATOR_MARK = '\t', ASYNC_MARK = '\v' };

// In a program that has this function, the `type` of each MethodName is the `text` of an OwnerName. A hidden method
// has one too, wherever the frame that follows it would give the wrong assembly.
#define ASSEMBLY_FINDER_SYMBOL "pencil_assembly_at"

typedef struct OwnerName {
    Relative assembly; // Its simple name.
    char text[];
} OwnerName;

typedef struct InlinedFrame {
    MethodName name;
    Relative caller; // InlinedFrame. Null where the caller is the function itself.
} InlinedFrame;

// With -g, one of these may stand before a frame, or last in the chain for the function itself, to give its line.
typedef struct SourceFrame {
    InlinedFrame frame; // Its name has no type, and the path of a file as its method.
    uint32_t line;
} SourceFrame;

typedef struct CodeSites {
    // Such a function pushes nothing, so at a fault its return address is at rsp. It has no handlers, and before it
    // calls something that throws, it makes an rbp frame.
    uint32_t is_frameless : 1;
    uint32_t count : 31;
    CodeSite sites[]; // By rising offset. Code before the first has no handler.
} CodeSites;

typedef struct FunctionEntry {
    Relative code;
    MethodName name;
    Relative sites;     // CodeSites. Null for a function with a frame and nothing more to say.
    Relative frame_map; // See abi/frame-map.h. Null if it saves no register and keeps nothing across its calls.
} FunctionEntry;

// A UEFI kernel without this function cannot tell whether boot services still run.
#define FIRMWARE_USE_SYMBOL "keep_boot_services"

typedef enum CpuLevel { CPU_BASELINE, CPU_X86_64_V3 } CpuLevel;

typedef struct Image {
    Relative functions; // FunctionEntry[function_count], by rising address.
    uint32_t function_count;
    Relative code_start; // Of the runtime's code, which comes just before theirs.
    Relative code_end;   // The end of the last of them.
    Relative roots;      // Statics and image objects that can hold references. Any word may be one.
    uint32_t roots_size;
    Relative mortal_objects; // Relative[mortal_count], by rising address: image objects that can die. The roots follow.
    Relative mortal_links;   // A zeroed uint32 for each, for the collector.
    uint32_t mortal_count;
    uint32_t thread_statics_size;
    Relative array_types; // Relative[array_type_count]: every array's TypeDescriptor.
    uint32_t array_type_count;
    Relative array_class;      // System.Array's TypeDescriptor, the pattern for array types made at run time.
    uint32_t array_slot_count; // The length of its `methods`.
    uint32_t type_count;       // Type numbers are below this.
    uint32_t cpu_level;
    uint32_t calls_firmware;           // Whether it reaches FIRMWARE_USE_SYMBOL.
    Relative late_index, late_runtime; // In an open program: see abi/late.h and runtime/late-runtime.h.
    Relative relocations;              // The first ChainedPointer: see abi/pointer-chain.h.
    Relative relocated;                // What is read-only once its pointers are set. No other data shares its pages.
    uint32_t relocated_size;
    Relative text_start; // Of all code. That of linked objects lies before `code_start`.
    uint32_t is_static;  // Its C library is musl, and is in the file.
} Image;

extern const Image pencil_image __attribute__((visibility("hidden")));
