// Loads methods, and makes each instance once. None of these gives a null Method: one that cannot be had has a problem.
#pragma once

#include "frontend/load/signatures.h"

MethodDefinition *load_method_definition(Definition *owner, Token token);
// The first that the type declares with this name, or null. The others follow by `next_overload`.
MethodDefinition *methods_named(Definition *definition, const char *name);
// The one with this signature, when `scope` gives the definition's arguments. Or null.
MethodDefinition *find_method(Definition *definition, Scope scope, const char *name, const Signature *signature);

// `arguments` may be null for none.
Method *instantiate_method(Frontend *frontend, MethodDefinition *definition, Type *owner, const TypeList *arguments);
// A thunk or a filter of `subject`. It starts with the subject's signature; `*is_new` lets the caller change that.
Method *derived_method(Frontend *frontend, Method *subject, MethodKind kind, uint32_t index, bool *is_new);
// A static method without CIL. There is one for each owner, `generate` and `detail`.
Method *generated_method(Frontend *frontend, Type *owner, const char *name, void (*generate)(Builder *),
                         const void *detail, const TypeList *parameters, Type *result);
// .ctor, Get, Set or Address.
Method *method_of_array(Frontend *frontend, Type *owner, const char *name, const Signature *signature);
// The static method that a constructor of String stands for, or null.
Method *string_maker(Frontend *frontend, const Method *constructor);

// For a MethodDef, MemberRef or MethodSpec.
Method *resolve_method(Assembly *assembly, Token token, Scope scope);
// For a MethodDef or MemberRef, without instantiating it. `*owner` is the type that declares it. Null if not found.
MethodDefinition *resolve_method_definition(Assembly *assembly, Token token, Scope scope, Type **owner);

// A method of the core library or the stubs, with one type argument or none. If it is missing, that is an error.
// `parameter_count` leaves out `this`.
Method *known_method(Frontend *frontend, const char *type, const char *name, uint32_t parameter_count, Type *argument);
// Null if there is none.
Method *static_constructor(Frontend *frontend, Type *type);
// The entry point and the library of a P/Invoke.
const char *imported_symbol(const MethodDefinition *definition, const char **library);
// The method of Pencil.Metal.SystemNative that serves a P/Invoke of the framework in a kernel, or null.
MethodDefinition *kernel_entry_of(const MethodDefinition *definition);
uint32_t parameter_count_of(const MethodDefinition *definition);
bool has_cil(const MethodDefinition *method);
// The definition whose CIL is the method's body, or null.
const MethodDefinition *method_code(const Method *method);

static inline bool method_is_static(const Method *method) { return method->flags & METHOD_IS_STATIC; }
