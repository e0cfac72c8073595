// CIL's stack, and how its values move to and from memory.
// A "place" is a memory Location, passed by value, whose storage and type the access fills in.
#pragma once

#include "frontend/import/builder.h"

// Whether values of the type travel as scalars: it is no struct, or a flat one of few parts. Lays it out.
bool is_spread(Type *type);
// How many scalars a spread type has, and each of them.
uint32_t part_count(const Type *type);
Part part_of(Type *type, uint32_t index);

Value scalar_value(Location *location);
// With the type's storage, and nothing in it yet.
Value empty_value(Type *type);
Value zero_value(Builder *builder, Type *type);
// New variables, or a new slot, that can hold the type.
Value new_holder(Builder *builder, Type *type);

void push(Builder *builder, Value value);
void push_scalar(Builder *builder, Location *location);
void push_boolean(Builder *builder, Location *location);
// The entry at this depth, from zero. If the stack is too short it rejects the CIL.
Value *peek(Builder *builder, uint32_t depth);
// Leaves a box unmade.
Value pop_lazily(Builder *builder);
Value pop(Builder *builder);
Value pop_as(Builder *builder, Type *type);
Location *pop_scalar(Builder *builder, Storage storage);
Value make_box(Builder *builder, Value value);
// The implicit conversions of ECMA-335 III.1.6.
Value coerce(Builder *builder, Value value, Type *type);
Location *coerce_scalar(Builder *builder, Value value, Storage storage);

Location slot_place(Slot *slot);
Slot *new_slot_for(Builder *builder, Type *type);
// What an address points to. In users' code it checks for null.
Location place_at(Builder *builder, Location *address);
Location *address_of(Builder *builder, Location place);
Value load(Builder *builder, Location place, Type *type);
// The value has been coerced to the type.
void store(Builder *builder, Location place, Type *type, Value value);
void clear(Builder *builder, Location place, Type *type);
// The address of a copy that the caller may change.
Location *address_of_copy(Builder *builder, Value value, Type *type);
