#include "frontend/load/signatures.h"

#include "frontend/load/definitions.h"
#include "frontend/load/loader.h"
#include "frontend/load/missing.h"
#include "frontend/load/types.h"

enum { HIGHEST_RANK = 32 };

static Type *damaged(Assembly *assembly) {
    metadata_report_damage(&assembly->metadata, "a signature is malformed");
    return assembly->frontend->loader->broken_type;
}

Token read_type_token(Cursor *blob) {
    static const Table tables[] = {TABLE_TYPE_DEF, TABLE_TYPE_REF, TABLE_TYPE_SPEC, TABLE_MODULE};
    uint32_t coded = cursor_compressed(blob);
    return token_new(tables[coded & 3], token_row(coded >> 2));
}

// Returns whether `pinned` was among them.
static bool skip_modifiers(Cursor *blob) {
    for (bool is_pinned = false;;) {
        uint8_t code = cursor_peek(*blob);
        if (code != ELEMENT_REQUIRED_MODIFIER && code != ELEMENT_OPTIONAL_MODIFIER && code != ELEMENT_PINNED)
            return is_pinned;
        cursor_u8(blob);
        if (code == ELEMENT_PINNED)
            is_pinned = true;
        else
            cursor_compressed(blob);
    }
}

// Each item takes a byte at least.
static uint32_t read_count(Assembly *assembly, Cursor *blob) {
    uint32_t count = cursor_compressed(blob);
    if (count <= cursor_left(blob)) return count;
    damaged(assembly);
    return 0;
}

// A signature says whether a type is a struct, and another version of its assembly may disagree.
static Type *check_kind(Assembly *assembly, Type *type, uint8_t code) {
    TypeSource *source = type_source(type);
    if (source->problem) source->is_named_as_value |= code == ELEMENT_VALUE_TYPE;
    if (source->problem) source->is_named_as_class |= code == ELEMENT_CLASS;
    const Definition *definition = source->definition;
    if (source->problem || !definition || !definition->token ||
        (definition->assembly == assembly && !assembly->metadata.growth) || definition->assembly->is_framework ||
        (type->kind == TYPE_VALUE) == (code == ELEMENT_VALUE_TYPE))
        return type;
    return check_kind(assembly, new_unusable_type(assembly, type->name, changed_kind(assembly, type)), code);
}

static Type *read_instance(Assembly *assembly, Cursor *blob, Scope scope) {
    uint8_t code = cursor_u8(blob);
    Definition *definition =
        type_definition(check_kind(assembly, resolve_definition(assembly, read_type_token(blob))->type, code));
    Type *few[8];
    TypeList arguments = {few, 0, COUNT_OF(few)};
    for (uint32_t count = read_count(assembly, blob); count; count--) {
        Type *argument = read_type(assembly, blob, scope);
        if (argument->storage == STORAGE_VOID) return damaged(assembly);
        PUSH(assembly->frontend->arena, &arguments, argument);
    }
    if (!definition->token) return definition->type; // It is missing.
    // An unfinished type has no parameters yet, so its first use says how many there will be.
    if (!definition->type->arguments.count && is_unfinished(&definition->assembly->metadata, definition->token))
        while (definition->type->arguments.count < arguments.count)
            PUSH(assembly->frontend->arena, &definition->type->arguments, assembly->frontend->loader->broken_type);
    if (arguments.count != definition->type->arguments.count) return damaged(assembly);
    return instantiate_type(assembly->frontend, definition, arguments.items);
}

static Type *read_array(Assembly *assembly, Cursor *blob, Scope scope) {
    Type *element = read_type(assembly, blob, scope);
    uint32_t rank = cursor_compressed(blob);
    // The sizes and lower bounds are no part of the type.
    for (int list = 0; list < 2; list++)
        for (uint32_t count = read_count(assembly, blob); count; count--) cursor_compressed(blob);
    return rank >= 1 && rank <= HIGHEST_RANK ? array_type(assembly->frontend, element, rank) : damaged(assembly);
}

static Type *read_parameter(Assembly *assembly, Cursor *blob, const TypeList *arguments, bool is_of_method) {
    uint32_t position = cursor_compressed(blob);
    if (!arguments) return placeholder_type(assembly->frontend, position, is_of_method);
    return position < arguments->count ? arguments->items[position] : damaged(assembly);
}

static Signature read_method(Assembly *assembly, Cursor *blob, Scope scope) {
    Signature signature = {.flags = cursor_u8(blob)};
    if (signature.flags & SIGNATURE_GENERIC) signature.generic_count = cursor_compressed(blob);
    uint32_t count = read_count(assembly, blob);
    signature.result = read_type(assembly, blob, scope);
    signature.parameters = (TypeList){NEW_ARRAY(assembly->frontend->arena, Type *, count), 0, count};
    while (signature.parameters.count < count && cursor_peek(*blob) != ELEMENT_SENTINEL) {
        Type *parameter = read_type(assembly, blob, scope);
        signature.parameters.items[signature.parameters.count++] =
            parameter->storage == STORAGE_VOID ? damaged(assembly) : parameter;
    }
    return signature;
}

static Type *read_function_pointer(Assembly *assembly, Cursor *blob, Scope scope) {
    Signature signature = read_method(assembly, blob, scope);
    PUSH(assembly->frontend->arena, &signature.parameters, signature.result);
    return function_pointer_type(assembly->frontend, signature.flags, &signature.parameters);
}

static Type *read_coded_type(Assembly *assembly, Cursor *blob, Scope scope) {
    Frontend *frontend = assembly->frontend;
    uint8_t code = cursor_u8(blob);
    switch (code) {
    case ELEMENT_CLASS:
    case ELEMENT_VALUE_TYPE: return check_kind(assembly, resolve_type(assembly, read_type_token(blob), scope), code);
    case ELEMENT_GENERIC_INSTANCE: return read_instance(assembly, blob, scope);
    case ELEMENT_POINTER: return pointer_type(frontend, read_type(assembly, blob, scope));
    case ELEMENT_BYREF: return byref_type(frontend, read_type(assembly, blob, scope));
    case ELEMENT_VECTOR: return vector_type(frontend, read_type(assembly, blob, scope));
    case ELEMENT_ARRAY: return read_array(assembly, blob, scope);
    case ELEMENT_TYPE_PARAMETER: return read_parameter(assembly, blob, scope.type_arguments, false);
    case ELEMENT_METHOD_PARAMETER: return read_parameter(assembly, blob, scope.method_arguments, true);
    case ELEMENT_FUNCTION_POINTER: return read_function_pointer(assembly, blob, scope);
    default: return primitive_type(frontend, code);
    }
}

Type *read_type(Assembly *assembly, Cursor *blob, Scope scope) {
    if (!enter_nested(assembly->frontend, assembly)) return assembly->frontend->loader->broken_type;
    skip_modifiers(blob);
    Type *type = read_coded_type(assembly, blob, scope);
    leave_nested(assembly->frontend);
    return type && !blob->has_failed ? type : damaged(assembly);
}

static Type *read_variable_type(Assembly *assembly, Cursor *blob, Scope scope) {
    Type *type = read_type(assembly, blob, scope);
    return type->storage == STORAGE_VOID ? damaged(assembly) : type;
}

TypeList read_types(Assembly *assembly, Cursor blob, Scope scope, bool **pinned) {
    Arena *arena = assembly->frontend->arena;
    cursor_u8(&blob);
    uint32_t count = read_count(assembly, &blob);
    TypeList types = {NEW_ARRAY(arena, Type *, count), count, count};
    if (pinned) *pinned = NEW_ARRAY(arena, bool, count);
    for (uint32_t i = 0; i < count; i++) {
        bool is_pinned = skip_modifiers(&blob);
        if (pinned) (*pinned)[i] = is_pinned;
        types.items[i] = read_variable_type(assembly, &blob, scope);
    }
    return types;
}

Type *read_field_type(Assembly *assembly, Cursor blob, Scope scope) {
    return cursor_u8(&blob) == SIGNATURE_FIELD ? read_variable_type(assembly, &blob, scope) : damaged(assembly);
}

Signature read_signature(Assembly *assembly, Cursor blob, Scope scope) { return read_method(assembly, &blob, scope); }

Type *resolve_type(Assembly *assembly, Token token, Scope scope) {
    if (token_table(token) != TABLE_TYPE_SPEC) return resolve_definition(assembly, token)->type;
    Cursor blob = metadata_blob(&assembly->metadata, token, ONLY_COLUMN);
    return read_type(assembly, &blob, scope);
}

// Two assemblies that name the same missing type each make their own stand-in for it.
static bool are_alike(const Type *a, const Type *b) {
    return a == b || (type_source(a)->problem && type_source(b)->problem && !strcmp(a->name, b->name));
}

bool method_has_signature(const MethodDefinition *method, Scope scope, const Signature *signature) {
    Assembly *assembly = method->owner->assembly;
    Cursor blob = method->signature;
    if (cursor_u8(&blob) != signature->flags) return false;
    if ((signature->flags & SIGNATURE_GENERIC) && cursor_compressed(&blob) != signature->generic_count) return false;
    if (cursor_compressed(&blob) != signature->parameters.count) return false;
    if (!are_alike(read_type(assembly, &blob, scope), signature->result)) return false;
    FOR_EACH (parameter, &signature->parameters)
        if (!are_alike(read_type(assembly, &blob, scope), parameter)) return false;
    return true;
}
