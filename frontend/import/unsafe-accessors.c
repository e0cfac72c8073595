#include "frontend/import/unsafe-accessors.h"

#include "frontend/import/calls.h"
#include "frontend/import/objects.h"
#include "frontend/load/definitions.h"
#include "frontend/load/fields.h"
#include "frontend/load/methods.h"
#include "frontend/load/parameters.h"
#include "frontend/load/type-names.h"
#include "frontend/load/types.h"
#include "frontend/read/accessor-targets.h"

// Accessors.Fault in the stubs.
typedef enum Fault { MISSING_METHOD, MISSING_FIELD, MISSING_TYPE, MISUSED } Fault;

typedef struct Accessor {
    AccessorKind kind;
    const char *name;
    Signature signature; // With placeholders, and with the types that [UnsafeAccessorType] names.
    Type *owner;
    const Value *arguments;
} Accessor;

static void emit_fault(Builder *builder, Fault fault, const char *name) {
    push_scalar(builder, integer(builder, STORAGE_I4, fault));
    push_scalar(builder, new_data_address(builder->function, string_of(builder->frontend, name), 0));
    call_known(builder, "Pencil.Accessors", "Throw", 2, NULL);
    emit(builder, OP_UNREACHABLE, NULL, 0, NULL);
}

static void emit_missing(Builder *builder, Fault fault, const Accessor *accessor) {
    emit_fault(builder, fault,
               arena_format(builder->scratch, "%s.%s", type_name(builder->scratch, accessor->owner), accessor->name));
}

static char *read_text(Arena *arena, Cursor *arguments) {
    Cursor text = cursor_blob(arguments);
    char *copy = NEW_ARRAY(arena, char, text.size + 1);
    return text.size ? memcpy(copy, text.bytes, text.size) : copy;
}

static Type *named_type(Builder *builder, Assembly *assembly, const char *name) {
    Frontend *frontend = builder->frontend;
    Type *type = find_type_by_name(assembly, name);
    if (type) return type;
    if (strchr(name, '!'))
        abandon(builder, new_problem(frontend, false, "UnsafeAccessorType has a type parameter in %s", name));
    else
        emit_fault(builder, MISSING_TYPE, name);
    return frontend->program->object_type;
}

// The type that [UnsafeAccessorType] names for a parameter, or else the declared one. Position zero is the result.
static Type *actual_type(Builder *builder, uint32_t position, Type *declared) {
    const MethodDefinition *definition = method_definition(builder->method);
    Assembly *assembly = definition->owner->assembly;
    Token row = parameter_row(definition, position);
    Cursor arguments;
    if (!row || !metadata_attribute(&assembly->metadata, row, "UnsafeAccessorTypeAttribute", &arguments))
        return declared;
    return named_type(builder, assembly, read_text(builder->scratch, &arguments));
}

static void push_arguments(Builder *builder, const Accessor *accessor, uint32_t first) {
    const Method *method = builder->method;
    for (uint32_t i = first; i < method->parameters.count; i++) {
        Type *actual = substitute(builder->frontend, accessor->signature.parameters.items[i], method_scope(method));
        push(builder, accessor->arguments[i]);
        if (actual != method->parameters.items[i] && actual->storage == STORAGE_REF) import_cast(builder, actual);
    }
}

static void access_field(Builder *builder, const Accessor *accessor) {
    const Definition *definition = type_definition(accessor->owner);
    bool is_static = accessor->kind == KIND_STATIC_FIELD;
    if (accessor->signature.parameters.count != 1 || accessor->signature.result->kind != TYPE_BYREF) {
        emit_fault(builder, MISUSED, "");
        return;
    }
    bool exists = find_field(definition, accessor->name, accessor->signature.result->element);
    Field *field = exists ? known_field(builder->frontend, accessor->owner, accessor->name) : NULL;
    if (!field || field->is_static != is_static) {
        emit_missing(builder, MISSING_FIELD, accessor);
        return;
    }
    if (!is_static) push_arguments(builder, accessor, 0);
    import_field(builder, field, ACCESS_ADDRESS, !is_static, false);
}

static void access_method(Builder *builder, const Accessor *accessor) {
    Frontend *frontend = builder->frontend;
    Signature wanted = accessor->signature;
    if (accessor->kind != KIND_STATIC_METHOD) wanted.flags |= SIGNATURE_HAS_THIS;
    if (accessor->kind == KIND_CONSTRUCTOR)
        wanted.result = primitive_type(frontend, ELEMENT_VOID);
    else
        wanted.parameters = (TypeList){wanted.parameters.items + 1, wanted.parameters.count - 1, 0};
    MethodDefinition *found = find_method(type_definition(accessor->owner), (Scope){0}, accessor->name, &wanted);
    if (!found) {
        emit_missing(builder, MISSING_METHOD, accessor);
        return;
    }
    Method *target = instantiate_method(frontend, found, accessor->owner, &builder->method->arguments);
    push_arguments(builder, accessor, accessor->kind == KIND_STATIC_METHOD);
    if (accessor->kind == KIND_CONSTRUCTOR)
        import_new_object(builder, target);
    else
        import_call(builder, target, accessor->kind == KIND_METHOD ? CALL_VIRTUAL : CALL_PLAIN);
}

// The type whose member is accessed. Null if the signature does not give one, or if it passes a struct by value, which
// would reach the member of a copy.
static Type *owner_of(Builder *builder, const Accessor *accessor) {
    const Signature *signature = &accessor->signature;
    if (accessor->kind != KIND_CONSTRUCTOR && !signature->parameters.count) return NULL;
    Type *owner = accessor->kind == KIND_CONSTRUCTOR ? signature->result : signature->parameters.items[0];
    owner = substitute(builder->frontend, owner, method_scope(builder->method));
    bool is_by_reference = owner->kind == TYPE_BYREF;
    if (is_by_reference) owner = owner->element;
    bool has_receiver = accessor->kind == KIND_METHOD || accessor->kind == KIND_FIELD;
    if (has_receiver && is_by_reference != (owner->kind == TYPE_VALUE)) return NULL;
    return type_definition(owner) ? owner : NULL;
}

// The attribute has a kind, and perhaps one named argument.
bool build_unsafe_accessor(Builder *builder) {
    const MethodDefinition *definition = method_definition(builder->method);
    AccessorTarget target;
    if (!read_accessor_target(&definition->owner->assembly->metadata, definition->token, &target, builder->scratch))
        return false;
    Accessor accessor = {.kind = target.kind,
                         .name = target.name,
                         .signature = open_signature(definition),
                         .arguments = begin_function(builder)};
    Signature *signature = &accessor.signature;
    signature->result = actual_type(builder, 0, signature->result);
    FOR_EACH (type, &signature->parameters)
        signature->parameters.items[type_index] = actual_type(builder, type_index + 1, type);
    accessor.owner = owner_of(builder, &accessor);
    if (builder->has_ended || (accessor.owner && !is_usable(builder, type_source(accessor.owner)->problem)))
        return true;
    if (!accessor.owner || !method_is_static(builder->method) || accessor.kind > KIND_STATIC_FIELD)
        emit_fault(builder, MISUSED, "");
    else if (accessor.kind >= KIND_FIELD)
        access_field(builder, &accessor);
    else
        access_method(builder, &accessor);
    if (!builder->has_ended) import_return(builder);
    return true;
}
