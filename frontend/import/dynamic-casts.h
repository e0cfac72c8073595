// IDynamicInterfaceCastable: an object that is asked about the interfaces that its class lacks. All this does nothing
// unless the findings say that the program has such a class, so other programs have no trace of it.
#pragma once

#include "frontend/import/builder.h"

bool has_dynamic_casts(const Frontend *frontend);

// `test` says whether the object's class has the type. This gives what `isinst` is to go by.
Location *emit_dynamic_test(Builder *builder, Location *test, Location *object, Type *type);
// These give what is left for check_cast and check_store: null if the object has agreed, and else the object.
Location *emit_dynamic_cast(Builder *builder, Location *object, Type *type);
Location *emit_dynamic_store(Builder *builder, Location *object, Location *array, Type *element);

// What runs when the method is called on a type that lacks its interface. Null if that is not possible.
Method *dynamic_target(Frontend *frontend, const Type *type, Method *method);
// The body of that.
void build_dynamic_target(Builder *builder);
// What the interface that an object has named has for the method. Null if it has nothing, or is not of that kind.
Method *dynamic_implementation(Frontend *frontend, Type *implementation, Method *method);
// `code` is what virtual_function gave. If that is the dynamic target, the object is asked for the real one now.
Location *emit_dynamic_function(Builder *builder, Method *method, Location *object, Location *code);
// Adds the methods that were built when fewer implementations were known.
void find_bodies_without_implementations(Frontend *frontend, MethodList *stale);
