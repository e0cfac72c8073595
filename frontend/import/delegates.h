// Makes and calls delegates. One runs as `_methodPtr(_target, arguments)`.
#pragma once

#include "frontend/import/builder.h"

bool is_delegate_invoke(const Method *method);
// BeginInvoke or EndInvoke. As on .NET, their bodies throw.
bool is_asynchronous_invoke(const Method *method);
void build_asynchronous_invoke(Builder *builder);
// Null if the type has none.
Method *delegate_invoke(Frontend *frontend, Type *type);
// The code of a delegate that passes all of the method's arguments: it drops the target.
Method *open_entry(Frontend *frontend, Method *method);
void import_new_delegate(Builder *builder, Type *type);
// `flags` are CallFlags.
void import_invoke(Builder *builder, Method *invoke, uint32_t flags);
// The body of a METHOD_POINTER_DELEGATE.
void build_pointer_delegate(Builder *builder);
// A static method that takes a target, and makes a delegate of this type for the method. Null if that does not fit.
Method *delegate_maker(Frontend *frontend, Type *type, Method *method);
// Adds the makers of delegates from pointers that were built when fewer methods had been reached.
void find_bodies_without_methods(Frontend *frontend, MethodList *stale);
