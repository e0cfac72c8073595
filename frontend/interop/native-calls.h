// Calls from managed into native code: P/Invokes, unmanaged function pointers, and the delegates made from those.
#pragma once

#include "frontend/import/stack.h"
#include "frontend/interop/native-signatures.h"

// The bodies of a P/Invoke and of a METHOD_NATIVE_DELEGATE. Each takes a builder that has no function yet.
// The first returns false, having built nothing, for a P/Invoke of the framework whose function the runtime lacks.
bool build_platform_invoke(Builder *builder);
void build_native_delegate(Builder *builder);
// calli, with the arguments on the stack.
void import_native_call(Builder *builder, const Signature *signature, Location *code);

// The functions from here on serve callbacks.c too.

// Abandons the block unless the signature is usable, and returns whether it is.
bool check_native_signature(Builder *builder, const NativeSignature *signature, const Method *method);
// Calls this method of Pencil.NativeForms with the form and the two addresses.
void emit_conversion(Builder *builder, const char *step, Form *form, Location *managed, Location *native);
// Stores at `managed` a new array whose length is the form's count, plus the parameter at the address `count`, if any.
void emit_sized_array(Builder *builder, const NativeSignature *signature, Form *form, Location *managed,
                      Location *count);
// A step that only a form with an ICustomMarshaler has: "Prepare", which takes no address, or "ReleaseManaged". For any
// other form, or null, this emits nothing.
void emit_custom_step(Builder *builder, const char *step, Form *form, Location *managed);
