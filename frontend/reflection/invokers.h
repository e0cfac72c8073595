// The small functions through which reflection uses members. abi/catalog.h says what each does.
#pragma once

#include "frontend/load/sources.h"

// Methods whose signatures are passed alike share these thunks. invoker_thunk returns null if a type in the signature
// cannot be boxed.
Method *invoker_thunk(Frontend *frontend, const Method *method);
Method *open_delegate_thunk(Frontend *frontend, const Method *invoke);

Method *resolver_thunk(Frontend *frontend, Method *method);
Method *static_address_thunk(Frontend *frontend, Field *field);
// What the constructor of a delegate type stands for.
Method *delegate_maker_thunk(Frontend *frontend, Type *type);
Method *initializer_thunk(Frontend *frontend, Type *type);
