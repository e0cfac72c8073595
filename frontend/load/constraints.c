#include "frontend/load/constraints.h"

#include "frontend/load/methods.h"

// ECMA-335 II.23.1.7, and .NET's `allows ref struct`.
enum { MUST_BE_CLASS = 0x4, MUST_BE_STRUCT = 0x8, MUST_HAVE_CONSTRUCTOR = 0x10, MAY_BE_BYREF_LIKE = 0x20 };

static bool has_default_constructor(const Type *type) {
    Definition *definition = type_definition(type);
    const MethodDefinition *method = definition ? methods_named(definition, ".ctor") : NULL;
    while (method && parameter_count_of(method)) method = method->next_overload;
    return type->kind == TYPE_VALUE ||
           (method && (method->flags & MEMBER_ACCESS_MASK) == MEMBER_PUBLIC && !(type->flags & TYPE_IS_ABSTRACT));
}

Fitness argument_fitness(Assembly *assembly, Token parameter, Type *argument, Scope scope) {
    const Metadata *metadata = &assembly->metadata;
    uint32_t flags = metadata_cell(metadata, parameter, GENERIC_PARAM_FLAGS);
    bool is_value = argument->kind == TYPE_VALUE;
    if (((flags & MUST_BE_CLASS) && is_value) ||
        ((flags & MUST_BE_STRUCT) && (!is_value || (argument->flags & TYPE_IS_NULLABLE))) ||
        ((flags & MUST_HAVE_CONSTRUCTOR) && !has_default_constructor(argument)) ||
        (!(flags & MAY_BE_BYREF_LIKE) && (argument->flags & TYPE_IS_BYREF_LIKE)))
        return ARGUMENT_VIOLATES;
    TokenRange rows = metadata_find(metadata, TABLE_GENERIC_PARAM_CONSTRAINT, CONSTRAINT_OWNER, parameter);
    FOR_EACH_ROW (row, rows) {
        Type *bound = resolve_type(assembly, metadata_cell(metadata, row, CONSTRAINT_TYPE), scope);
        if (type_source(bound)->problem) return CONSTRAINT_UNUSABLE;
        if (!type_is_assignable(argument, bound)) return ARGUMENT_VIOLATES;
    }
    return ARGUMENT_FITS;
}
