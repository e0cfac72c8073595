// Places the fields of a type where CoreCLR does, since programs can see sizes and offsets.
#pragma once

#include "frontend/load/sources.h"

// As Loader.lay_out. A type that holds a value with a problem, or is too large, takes on a problem.
void lay_out(void *context, Type *type);
// How the processor holds a Vector128<T>, a Vector256<T> or a Vector<T>, which then has that as its only part.
// VOID for other types, and below x86-64-v3.
Storage vector_storage(const Type *type);

// Of a variable of the type. It lays out a struct.
uint32_t size_of_type(Type *type);
