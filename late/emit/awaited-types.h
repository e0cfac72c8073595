// A request that fails for want of a type that a TypeBuilder has not created yet raises TypeResolve, and runs again if
// a handler has created the type.
#pragma once

#include "late/late.h"

typedef struct AwaitedType {
    struct LateModule *module; // Null for none.
    Token token;
} AwaitedType;

// For the work of a request: the type that the problem still waits for.
AwaitedType awaited_type(Late *late, const Problem *problem);
// For after the request. It runs managed code, and tells whether the type has now been created.
bool ask_for_creation(AwaitedType type, const char *name);
