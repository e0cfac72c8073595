// Calls from native into managed code. A callback is an ordinary System V function, which any thread may call.
#pragma once

#include "frontend/import/builder.h"

// What `ldftn` gives: the method's callback if it is UnmanagedCallersOnly, or else the method itself.
Method *native_entry(Frontend *frontend, Method *method);
// The code for the thunk of a delegate, by its type's Invoke. See pencil_new_thunk in the runtime.
Method *delegate_callback(Frontend *frontend, Method *invoke);
// The bodies of METHOD_CALLBACK and METHOD_CALLBACK_BODY. Each takes a builder that has no function yet.
void build_callback(Builder *builder);
void build_callback_body(Builder *builder);
