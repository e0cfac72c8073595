// Gives types, methods and data their addresses in the running program. What was compiled ahead of time keeps the
// address that it has, and the rest is made when it is first asked for. Each of these is for the work of a request.
#pragma once

#include "late/late.h"

Type *type_of_descriptor(Late *late, const TypeDescriptor *descriptor);
// A late descriptor has TYPE_IS_MADE_AT_RUN_TIME, and is as good as any other: it can have objects at once.
// A type that has a problem gets a descriptor with only a name, so a caller that minds must look first.
const TypeDescriptor *descriptor_of_type(Late *late, Type *type);

// What `ldftn` gives. It never changes, and asking compiles nothing: the method is compiled when it is first called.
const void *entry_of_method(Late *late, Method *method);
// The method whose entry this is, or whose code has this address in it. It may be a thunk. Null if it is not known.
Method *method_at_address(Late *late, const void *address);

void *address_of_data(Late *late, Data *data);
