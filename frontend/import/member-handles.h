// Imports the code that takes a handle to a method or a field, and the calls that need to know who their caller is.
#pragma once

#include "frontend/intrinsics/intrinsics.h"

extern const Intrinsic reflection_intrinsics[];

// `ldtoken` of a method, and of a field.
void import_method_handle(Builder *builder, Assembly *assembly, Token token, Scope scope);
void import_field_handle(Builder *builder, const Field *field);
