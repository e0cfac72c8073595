// CIL's arrays of any rank, on the stack.
#pragma once

#include "frontend/import/objects.h"

void import_new_vector(Builder *builder, Type *element);
// The I4 length of the array or string on the stack.
Location *pop_length(Builder *builder);
// `element` is null for ldelem.ref and stelem.ref.
void import_element(Builder *builder, Type *element, Access access, bool is_read_only);
// Checks that an I4 or I8 index is below an I4 length.
void emit_bounds_check(Builder *builder, Location *index, Location *length);

// The methods that every array type has, with no metadata for them.
void import_array_constructor(Builder *builder, const Method *constructor);
void import_array_method(Builder *builder, const Method *method);
