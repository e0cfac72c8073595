// Finds the types as which a program may view objects that are of another, through an explicit layout, Unsafe or a
// pointer. Accesses through such a type may alias those through any other. The class library's own views are known
// to the passes, and are not noted.
#pragma once

#include "frontend/import/builder.h"

// A value of type `from` is taken for a `to`, without a check. `from` is null if it is not known.
void note_reinterpretation(Builder *builder, Type *from, Type *to);
// A value is read through an unmanaged pointer. For `object`, the CIL does not state what it is then taken for.
void note_pointer_read(Builder *builder, Type *type);
// An instance field is read, or its address taken. In an explicit layout, it may have been written as another.
void note_overlaid_read(Builder *builder, Field *field);
