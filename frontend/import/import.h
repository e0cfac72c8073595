// Translates a body of CIL to IR that is not yet in SSA.
#pragma once

#include "frontend/import/tokens.h"

// `builder` has its front end, scratch arena and method, which may be a filter or the locked body of `code`.
// It is left with the function, which after an error may be incomplete.
void import_cil(Builder *builder, const MethodDefinition *code);

// As MethodSource.generate, whose `detail` is then a GivenBody.
void import_given_body(Builder *builder);
// Null unless the method has one, or is a filter of one.
const GivenBody *given_body(const Method *method);
