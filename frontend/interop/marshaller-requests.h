// What the stubs' marshaller asks of the compiler. corlib-stubs/Interop/NativeForms.cs says what each intrinsic does.
#pragma once

#include "frontend/intrinsics/intrinsics.h"

extern const Intrinsic interop_intrinsics[];

void open_interop(Frontend *frontend);
// Adds the methods that look a form up by its type, if the program has gained such types since they were built.
void find_bodies_without_forms(Frontend *frontend, MethodList *stale);
