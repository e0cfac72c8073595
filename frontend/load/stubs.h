// Binds the embedded stubs to the framework. corlib-stubs/Attributes.cs says what each attribute means.
#pragma once

#include "frontend/load/sources.h"

// Checks each alias against the real member, and lists the exports in the program.
void bind_stubs(Frontend *frontend);
