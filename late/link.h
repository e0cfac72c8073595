// Gives types, methods and data their addresses in the running program. What was compiled ahead of time keeps the
// address that it has, and the rest is made when it is first asked for. Each of these is for the work of a request.
#pragma once

#include "backend/codegen/source-map.h"
#include "late/memory.h"

Type *type_of_descriptor(Late *late, const TypeDescriptor *descriptor);
// A late descriptor has TYPE_IS_MADE_AT_RUN_TIME, and is as good as any other: it can have objects at once.
// A type that has a problem gets a descriptor with only a name, so a caller that minds must look first.
const TypeDescriptor *descriptor_of_type(Late *late, Type *type);

// What `ldftn` gives. It never changes, and asking compiles nothing: the method is compiled when it is first called.
const void *entry_of_method(Late *late, Method *method);
// The method whose entry this is, or whose code has this address in it. It may be a thunk. Null if it is not known.
Method *method_at_address(Late *late, const void *address);

void *address_of_data(Late *late, Data *data);

// The rest is for the compiler's own files.

void open_late_linker(Late *late);
// As FrontendOptions.place_static.
void place_late_static(void *context, Field *field);
// Decides whether late code must check for the type's static constructor, as far as that has got by now.
void update_initialization(Late *late, Type *type);
// What a cast to the type can go by.
TypeRange range_of_type(Late *late, Type *type);

// Where a call of the method can go for good. Null if it has no such code yet.
const void *code_of_method(Late *late, Method *method);
// Of a method that has none.
LateCell *cell_of_method(Late *late, Method *method);
// Puts the code into a block of its own. Nothing leads to it yet.
LateFunction *link_function(Late *late, Method *method, const Code *code, const SourceMap *map);
// Makes the method's entry, and all calls that are linked from now on, lead to this code.
void publish_code(Late *late, Method *method, const void *code);
// For a Method that stands for one function after another: only what is linked from now on leads to this code.
void rebind_method(Late *late, Method *method, const void *code);
// Gives a method whose entry native code may call, and that must therefore be compiled before the request ends. Or
// null.
Method *next_urgent_method(Late *late);
