// Works out which types a value in a function can stand for, where the function itself shows that.
#pragma once

#include "frontend/load/sources.h"

// Each of these adds to `types` all that are possible, given the types constructed so far, or else returns false.
// The first is for a System.Type, and the second for the exact type of any object. Null adds nothing.
bool find_type_values(const Function *function, const Location *value, TypeList *types, Arena *arena);
bool find_object_types(const Function *function, const Location *object, TypeList *types, Arena *arena);

// Whether it is the type of a function pointer, or an array of, or a pointer to, such a type.
bool mentions_function_pointer(const Type *type);

// The stubs count as a part of the core library.
static inline bool is_of_core_library(const Method *method) {
    const Definition *owner = type_definition(method->owner);
    const Frontend *frontend = owner ? owner->assembly->frontend : NULL;
    return owner && (owner->assembly == frontend->core || owner->assembly == frontend->stubs);
}
