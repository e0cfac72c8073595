// How the arguments and the result of a call pass between managed and native code.
#pragma once

#include "frontend/interop/native-forms.h"
#include "frontend/load/signatures.h"

// A parameter or the result.
typedef struct Passed {
    Form *form; // Of the value, or of what it refers to. Null for no result.
    bool is_by_reference;
    bool goes_in, comes_out; // To the callee and back.
} Passed;

// A piece's owner is the index of a parameter, or one of these.
enum { OWNER_RESULT = -1, OWNER_RESULT_ADDRESS = -2, OWNER_CONTEXT = -3, OWNER_NONE = -4 };

// One scalar argument or result of the call in the IR. A struct is passed as several pieces.
typedef struct NativePiece {
    int32_t owner;
    uint32_t offset;
    Storage storage;
} NativePiece;

typedef VECTOR(NativePiece) NativePieceList;

typedef struct NativeSignature {
    VECTOR(Passed) parameters;
    Passed result;
    bool sets_last_error;
    const char *fault; // Why no such call can be made, as a clause. Or null.
    // In the order that makes the back end place each as the System V ABI does.
    NativePieceList arguments, results;
    bool returns_in_memory;
} NativeSignature;

typedef enum Direction {
    TO_NATIVE,
    FROM_NATIVE,
    FROM_THUNK, // A delegate's thunk has put a context and its return address before the arguments on the stack.
} Direction;

// For a P/Invoke, a delegate's Invoke or an UnmanagedCallersOnly method.
NativeSignature native_signature_of(Frontend *frontend, const Method *method, Direction direction);
// For a call through an unmanaged function pointer in this assembly.
NativeSignature native_signature_at(const Assembly *assembly, const Signature *signature);
// The size of what native code passes: a pointer, or the value in its native form.
static inline uint32_t passed_size(const Passed *passed) { return passed->is_by_reference ? 8 : passed->form->size; }
