// What the compiler knows of a program's cultures. corlib-stubs/Library/Cultures.cs says what each intrinsic means.
#pragma once

#include "frontend/intrinsics/intrinsics.h"

extern const Intrinsic culture_intrinsics[];

// Adds CultureInfo.GetFormat, if it was built for a program that asks for no date formats and that is no longer so.
void find_bodies_without_date_formats(Frontend *frontend, MethodList *stale);
