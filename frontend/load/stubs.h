// Binds the embedded stubs to the framework. corlib-stubs/Attributes.cs says what each attribute means.
#pragma once

#include "frontend/load/sources.h"

// Lists the exports in the program. In a build, it also checks each alias against the real member.
void open_stubs(Frontend *frontend);
void bind_stubs_of(Definition *definition);

// A type's aliases are bound when a method of it, or a member of one of them, is first asked for.
static inline void ensure_bound(Definition *definition) {
    if (!definition->is_bound) bind_stubs_of(definition);
}
