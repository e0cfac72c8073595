// Tests and checks the types of objects.
#pragma once

#include "runtime/object.h"

// A value type counts as its box.
int32_t pencil_is_assignable(const TypeDescriptor *from, const TypeDescriptor *to);

// See abi/helpers.h.
int32_t pencil_is_instance(const Object *object, const TypeDescriptor *type);
void pencil_check_cast(const Object *object, const TypeDescriptor *type);
void pencil_check_unbox(const Object *object, const TypeDescriptor *type);
void pencil_check_store(const Object *array, const Object *object);
