// Finds where .NET would fail to load something that is missing.
//
// .NET loads all that a method names when it first compiles it. So the call of such a method throws, before any of its
// code runs, and past its own handlers. Programs count on that when they catch the failure around a call to a method
// that uses an optional assembly. Each function here returns the first Problem that has a LoadFailure, or null.
#pragma once

#include "frontend/load/sources.h"
#include "frontend/read/cil.h"

// To load a type takes its arguments, its supertypes, and the structs among its fields, but not the classes.
const Problem *type_load_problem(Frontend *frontend, Type *type);
// What the method needs before its first instruction: its type, its signature and its locals.
const Problem *entry_load_problem(Frontend *frontend, const Method *method, const TypeList *locals);
const Problem *instruction_load_problem(Assembly *assembly, const CilInstruction *instruction, Scope scope);
// For the type that a clause catches, or the code of its filter.
const Problem *clause_load_problem(Assembly *assembly, const CilBody *body, const Clause *clause, Scope scope);
