// CIL's fields, boxes, casts and typed references, on the stack.
#pragma once

#include "frontend/import/stack.h"

typedef enum Access { ACCESS_LOAD, ACCESS_ADDRESS, ACCESS_STORE } Access;

// The place of a field of a class.
Location object_field(Location *object, Field *field);
Location static_place(Builder *builder, Field *field);
// The value of a static that the virtual machine or a debugger would set. Null for any other.
Location *fixed_static(Builder *builder, const Field *field);
// Runs the type's static constructor first, if it has one.
void emit_initialization(Builder *builder, Type *type);
// What .NET runs before a method's first instruction: the initialisers of its module and, if precise, of its type.
void emit_entry_initialization(Builder *builder);
// `has_object` is set for ldfld, ldflda and stfld, which may also name a static.
void import_field(Builder *builder, Field *field, Access access, bool has_object, bool is_volatile);

void import_box(Builder *builder, Type *type);
void import_unbox(Builder *builder, Type *type);
void import_unbox_any(Builder *builder, Type *type);
void import_cast(Builder *builder, Type *type);
void import_is_instance(Builder *builder, Type *type);

void push_type_handle(Builder *builder, Location *type);
void import_make_typed_reference(Builder *builder, Type *type);
// refanyval or, if `type` is null, refanytype.
void import_read_typed_reference(Builder *builder, Type *type);
