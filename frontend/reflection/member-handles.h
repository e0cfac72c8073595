// Code that names members, or asks who is calling.
#pragma once

#include "frontend/intrinsics/intrinsics.h"

extern const Intrinsic reflection_intrinsics[];

// `ldtoken` of a method, and of a field.
void import_method_handle(Builder *builder, Assembly *assembly, Token token, Scope scope);
void import_field_handle(Builder *builder, const Field *field);
