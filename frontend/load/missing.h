// What is wrong when the assemblies that pencil finds are not those that the program was compiled against. Each such
// Problem has the exception that .NET would throw, with .NET's message.
#pragma once

#include "frontend/load/signatures.h"

// For a row of AssemblyRef. `found` is null, or is older than the row asks for.
const Problem *missing_assembly(Assembly *referrer, Token reference, const Assembly *found);
// For a type that `home` lacks. A nested one has no namespace.
const Problem *missing_type(Assembly *referrer, Assembly *home, const char *name_space, const char *name);
// For a row of MemberRef whose type lacks the method or the field.
const Problem *missing_member(Assembly *referrer, Token reference, const Type *owner);

// These types do not fit a type of another assembly any more.
const Problem *missing_implementation(const Definition *type, const MethodDefinition *method);
const Problem *sealed_base(const Definition *type, const Type *base);
const Problem *changed_kind(Assembly *referrer, const Type *type);

// For a type that breaks another of .NET's rules. The reason is a clause, and the message is pencil's own.
const Problem *broken_rule(const Definition *type, const char *reason);
