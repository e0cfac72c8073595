// Decides which method a virtual call runs (ECMA-335 II.10.3, II.12.2, with .NET's default and static interface
// methods).
#pragma once

#include "frontend/load/sources.h"

// What runs when `method`, of a class or an interface, is called on exactly this type. It may be static.
// A method of a value type takes the value's address. Null if the type is no receiver of the method.
Method *find_implementation(Frontend *frontend, Type *type, Method *method);
// The method that a type maps an interface's method to, which may be abstract. `*owner` is the type that declares it.
// Null if there is none, or no one that is the most specific.
MethodDefinition *mapped_implementation(Frontend *frontend, Type *type, Type *interface, MethodDefinition *method,
                                        Type **owner);
// As Loader.resolve_virtual: the same, but for a value type the result takes the box.
Method *resolve_virtual(void *context, Type *type, Method *method);
// The method itself or, if it takes the address of a value, a thunk that takes a box.
Method *boxed_entry(Frontend *frontend, Method *method);

// The method that introduced the slot of a virtual method.
MethodDefinition *slot_of(Frontend *frontend, MethodDefinition *method);
// Whether a call of it, by callvirt, may run another method.
bool method_is_overridable(const Method *method);
// Whether it is the instance of a [PerType] stub that stands for a virtual call.
bool method_is_per_type_call(const Method *method);
// The type that the receiver of a virtual call must have.
Type *receiver_type(const Method *method);
// One that a stub replaces does not count: it had only the virtual machine's resources to free.
bool declares_finalizer(Frontend *frontend, const Type *type);
