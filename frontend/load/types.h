// Makes types from other types, each once. A type has the problem of any type in its name.
#pragma once

#include "frontend/load/sources.h"

// The count of `arguments` is that of the definition's parameters. They are copied.
Type *instantiate_type(Frontend *frontend, Definition *definition, Type *const *arguments);
// For a generic type with one parameter.
Type *instantiate_with(Frontend *frontend, const Type *generic, Type *argument);
Type *vector_type(Frontend *frontend, Type *element);
Type *array_type(Frontend *frontend, Type *element, uint32_t rank);
Type *pointer_type(Frontend *frontend, Type *element);
Type *byref_type(Frontend *frontend, Type *element);
// `types` are the parameters and then the result.
Type *function_pointer_type(Frontend *frontend, uint8_t convention, const TypeList *types);
// !N or !!N
Type *placeholder_type(Frontend *frontend, uint32_t position, bool is_of_method);
// The definition with placeholders for its parameters. Overriding is decided in these terms.
Type *open_instance(Frontend *frontend, Definition *definition);
// Replaces the placeholders.
Type *substitute(Frontend *frontend, Type *type, Scope scope);

static inline bool type_is_primitive(const Type *type) {
    return type->kind == TYPE_VALUE && type->storage != STORAGE_STRUCT && type->storage != STORAGE_VOID &&
           !(type->flags & TYPE_IS_ENUM);
}

// Copies into an instance what its generic type says about it.
void take_after_generic(Type *instance);
// Gives an array a problem if it cannot hold its element. Any other type is left alone.
void check_element(Frontend *frontend, Type *type);
// The type argument of a body that serves for any reference type.
Type *stand_in_type(Frontend *frontend);
static inline bool has_stand_in(const Type *type) { return type && type_source(type)->has_stand_in; }
static inline bool method_has_stand_in(const Method *method) {
    FOR_EACH (argument, &method->arguments)
        if (has_stand_in(argument)) return true;
    return has_stand_in(method->owner);
}
