// What reflection lists, but no token leads the loader to: the generic parameters of a method, and an array's methods.
#pragma once

#include "frontend/load/sources.h"

// Each call makes new types. Signatures do not mean these unless they are given as the scope.
TypeList new_method_parameters(Definition *owner, Token method);

// In place of a token, a method of an array has its number of parameters, shifted left by 8, and the first letter of
// its name.
Method *listed_array_method(Frontend *frontend, Type *array, Token token);
// The method's MethodDef, or what a method of an array has in place of that. Otherwise zero.
Token member_token(const Method *method);
