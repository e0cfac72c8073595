// Makes zeroed objects. Any of these may collect, and all but pencil_try_new_array throw when memory is exhausted.
#pragma once

#include "runtime/object.h"

Object *pencil_new_object(const TypeDescriptor *type);
Object *pencil_new_vector(const TypeDescriptor *type, int64_t length);
// An array of any rank. The caller has checked the total length, and sets the bounds.
Object *pencil_new_array(const TypeDescriptor *type, int64_t length);
Object *pencil_clone(const Object *original);
// As pencil_new_array, or null.
Object *pencil_try_new_array(const TypeDescriptor *type, int64_t length);

// Takes a register of a thread that was stopped at any instruction. If it points at a cell that has no header yet, the
// cell becomes a plain object, which the collection keeps until the thread writes the real header.
void finish_interrupted_allocation(uintptr_t address);
