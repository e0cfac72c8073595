// Calls from managed into native code: P/Invokes, unmanaged function pointers, and the delegates made from those.
#pragma once

#include "frontend/import/stack.h"
#include "frontend/interop/native-signatures.h"

// The bodies of a P/Invoke and of a METHOD_NATIVE_DELEGATE. Each takes a builder that has no function yet.
// The first returns false, with no function, if it is the framework's and the runtime lacks it.
bool build_platform_invoke(Builder *builder);
void build_native_delegate(Builder *builder);
// calli, with the arguments on the stack.
void import_native_call(Builder *builder, const Signature *signature, Location *code);

// For callbacks too.
// Abandons the block unless the signature is usable, and returns whether it is.
bool check_native_signature(Builder *builder, const NativeSignature *signature, const Method *method);
// Calls this method of Pencil.NativeForms with the form and the two addresses.
void emit_conversion(Builder *builder, const char *step, Form *form, Location *managed, Location *native);
// Stores a new array of the size that the form asks for. `count` is the address of the parameter that adds to that.
void emit_sized_array(Builder *builder, const NativeSignature *signature, Form *form, Location *managed,
                      Location *count);
// A step that only a form with an ICustomMarshaler has: "Prepare", without an address, or "ReleaseManaged". The form
// may be any other, or null.
void emit_custom_step(Builder *builder, const char *step, Form *form, Location *managed);
