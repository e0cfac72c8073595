// Reads objects by the layout of abi/type.h.
#pragma once

#include "abi/element-code.h"
#include "abi/type.h"

#include <stdbool.h>

typedef struct Object {
    const TypeDescriptor *type;
    uint32_t length; // Only of an array or a string.
} Object;

static inline bool is_array_type(const TypeDescriptor *type) {
    return type->kind == TYPE_VECTOR || type->kind == TYPE_ARRAY;
}

static inline bool is_reference_type(const TypeDescriptor *type) {
    return type->kind == TYPE_CLASS || type->kind == TYPE_INTERFACE || is_array_type(type);
}

static inline bool is_object_type(const TypeDescriptor *type) { return type->kind == TYPE_CLASS && !type->base; }

static inline bool is_subclass(const TypeDescriptor *type, const TypeDescriptor *ancestor) {
    return type->number - ancestor->number <= ancestor->last_subtype - ancestor->number;
}

// The same for any class. One that was made at run time has no numbers to go by.
static inline bool derives_from(const TypeDescriptor *type, const TypeDescriptor *ancestor) {
    if (!(ancestor->flags & TYPE_IS_MADE_AT_RUN_TIME)) return is_subclass(type, ancestor);
    while (type && type != ancestor) type = relative_target(&type->base);
    return type != NULL;
}

// Arrays and strings.
static inline bool has_length(const TypeDescriptor *type) { return type->kind != TYPE_VALUE && type->element_size; }

static inline const TypeDescriptor *element_of(const TypeDescriptor *type) { return relative_target(&type->element); }

static inline const ReferenceMap *long_map_of(const TypeDescriptor *type) {
    return relative_target((const Relative *)&type->references);
}

// In bytes, and not rounded up to a word.
static inline size_t object_size(const Object *object) {
    const TypeDescriptor *type = object->type;
    return type->base_size + (has_length(type) ? (size_t)object->length * type->element_size : 0);
}
