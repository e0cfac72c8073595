#include "frontend/load/type-rules.h"

#include "frontend/load/constraints.h"
#include "frontend/load/dispatch.h"
#include "frontend/load/methods.h"
#include "frontend/load/missing.h"

static const Problem *refuse_member(const Definition *definition, const char *member, const char *fault) {
    return broken_rule(definition, arena_format(definition->assembly->frontend->arena, "its %s %s", member, fault));
}

// Only the clear cases count: an override of a public method that is not public, and a private override of a protected
// one. Whether the other levels narrow depends on which assemblies are friends.
static bool narrows_access(const MethodDefinition *method, const MethodDefinition *overridden) {
    uint32_t access = method->flags & MEMBER_ACCESS_MASK;
    uint32_t inherited = overridden->flags & MEMBER_ACCESS_MASK;
    return access < inherited &&
           (inherited == MEMBER_PUBLIC || (access == MEMBER_PRIVATE && inherited >= MEMBER_FAMILY));
}

// The flags come first, as finding a slot reads signatures.
static const char *overriding_fault(Frontend *frontend, MethodDefinition *method) {
    if ((method->flags & (METHOD_VIRTUAL | METHOD_NEW_SLOT | MEMBER_STATIC)) != METHOD_VIRTUAL) return NULL;
    for (const Type *base = method->owner->type->base; base && type_definition(base); base = base->base) {
        MethodDefinition *other = methods_named(type_definition(base), method->name);
        for (; other; other = other->next_overload) {
            bool is_final = other->flags & METHOD_FINAL;
            if ((other->flags & METHOD_VIRTUAL) && (is_final || narrows_access(method, other)) &&
                slot_of(frontend, other) == slot_of(frontend, method))
                return is_final ? "overrides a final method" : "is less accessible than the method that it overrides";
        }
    }
    return NULL;
}

static bool has_supertype(const Type *type, const Definition *wanted) {
    for (const Type *level = type; level; level = level->base)
        if (type_definition(level) == wanted) return true;
    FOR_EACH (interface, &type->interfaces)
        if (type_definition(interface) == wanted) return true;
    return false;
}

static const char *method_impl_fault(const MethodDefinition *body, const MethodDefinition *declaration) {
    if (!has_supertype(body->owner->type, declaration->owner))
        return "overrides a method that the type does not inherit";
    if (!(declaration->flags & METHOD_VIRTUAL)) return "overrides a method that is not virtual";
    if (!(body->flags & (METHOD_VIRTUAL | MEMBER_STATIC))) return "overrides a method, but is not virtual";
    if (declaration->flags & METHOD_FINAL) return "overrides a final method";
    return parameter_count_of(body) == parameter_count_of(declaration) ? NULL
                                                                       : "overrides a method of another signature";
}

static const Problem *broken_method_rule(Definition *definition) {
    Assembly *assembly = definition->assembly;
    const Metadata *metadata = &assembly->metadata;
    FOR_EACH_ROW (token, definition->methods) {
        if (!(metadata_cell(metadata, token, METHOD_DEF_FLAGS) & METHOD_VIRTUAL)) continue;
        MethodDefinition *method = load_method_definition(definition, token);
        const char *fault = overriding_fault(assembly->frontend, method);
        if (fault)
            return refuse_member(definition, arena_format(assembly->frontend->arena, "method %s", method->name), fault);
    }
    TokenRange rows = metadata_find(metadata, TABLE_METHOD_IMPL, METHOD_IMPL_CLASS, definition->token);
    FOR_EACH_ROW (row, rows) {
        Token token = metadata_cell(metadata, row, METHOD_IMPL_BODY);
        if (token_table(token) != TABLE_METHOD_DEF || metadata_owner(metadata, token) != definition->token) continue;
        Type *owner = NULL;
        const MethodDefinition *body = load_method_definition(definition, token);
        const MethodDefinition *declaration = resolve_method_definition(
            assembly, metadata_cell(metadata, row, METHOD_IMPL_DECLARATION), type_scope(definition->type), &owner);
        const char *fault = declaration ? method_impl_fault(body, declaration) : NULL;
        if (fault)
            return refuse_member(definition, arena_format(assembly->frontend->arena, "method %s", body->name), fault);
    }
    return NULL;
}

static bool lives_on_stack(Assembly *assembly, Token field) {
    Cursor signature = metadata_blob(&assembly->metadata, field, FIELD_SIGNATURE);
    bool is_instance = cursor_peek(cursor_at(signature, 1)) == ELEMENT_GENERIC_INSTANCE;
    uint8_t code = cursor_peek(cursor_at(signature, is_instance ? 2 : 1));
    return code == ELEMENT_BYREF || code == ELEMENT_TYPED_REFERENCE ||
           (code == ELEMENT_VALUE_TYPE &&
            (read_field_type(assembly, signature, (Scope){0})->flags & TYPE_IS_BYREF_LIKE));
}

static const char *field_fault(const Definition *definition, Token field) {
    const Metadata *metadata = &definition->assembly->metadata;
    const Type *type = definition->type;
    uint32_t flags = metadata_cell(metadata, field, FIELD_FLAGS);
    if (flags & FIELD_LITERAL) return NULL;
    bool is_static = flags & MEMBER_STATIC;
    if ((is_static || !(type->flags & TYPE_IS_BYREF_LIKE)) && lives_on_stack(definition->assembly, field))
        return "is a ref or a ref struct, which only an instance of a ref struct can hold";
    if (is_static || !(type->attributes & TYPE_ATTRIBUTE_EXPLICIT)) return NULL;
    if (type->arguments.count) return "has an explicit offset, which no field of a generic type can have";
    return metadata_find_one(metadata, TABLE_FIELD_LAYOUT, FIELD_LAYOUT_FIELD, field) ? NULL
                                                                                      : "lacks an explicit offset";
}

static bool has_fixed_layout(const Type *type) {
    return type->attributes & (TYPE_ATTRIBUTE_SEQUENTIAL | TYPE_ATTRIBUTE_EXPLICIT);
}

const Problem *broken_definition_rule(Definition *definition) {
    Frontend *frontend = definition->assembly->frontend;
    const Type *type = definition->type;
    if (type->kind == TYPE_CLASS && has_fixed_layout(type) && type->base && !has_fixed_layout(type->base) &&
        type->base != frontend->program->object_type)
        return broken_rule(definition, "it has a fixed layout, but its base class has none");
    FOR_EACH_ROW (field, definition->fields) {
        const char *fault = field_fault(definition, field);
        if (!fault) continue;
        const char *name = metadata_text(&definition->assembly->metadata, field, FIELD_NAME);
        return refuse_member(definition, arena_format(frontend->arena, "field %s", name), fault);
    }
    return broken_method_rule(definition);
}

// Says which argument violates its constraint, or gives null. `generic` is a TypeDef or a MethodDef.
static const char *find_violation(Assembly *assembly, Token generic, const TypeList *arguments, Scope scope) {
    Arena *arena = assembly->frontend->arena;
    TokenRange rows = metadata_find(&assembly->metadata, TABLE_GENERIC_PARAM, GENERIC_PARAM_OWNER, generic);
    if (range_count(rows) != arguments->count) return NULL;
    FOR_EACH (argument, arguments) {
        type_load_hierarchy(argument);
        if ((argument->flags & TYPE_IS_OPEN) || type_source(argument)->problem) return NULL;
    }
    FOR_EACH (argument, arguments) {
        Token row = range_row(rows, argument_index);
        if (argument_fitness(assembly, row, argument, scope) == ARGUMENT_VIOLATES)
            return arena_format(arena, "%s violates the constraint of its type parameter %s",
                                type_name(arena, argument),
                                metadata_text(&assembly->metadata, row, GENERIC_PARAM_NAME));
    }
    return NULL;
}

const Problem *broken_type_constraint(Frontend *frontend, const Type *instance) {
    const Definition *definition = type_definition(instance);
    if (!definition || (instance->flags & TYPE_IS_OPEN) || has_failed(frontend)) return NULL;
    const char *fault =
        find_violation(definition->assembly, definition->token, &instance->arguments, type_scope(instance));
    return fault ? broken_rule(definition, fault) : NULL;
}

const Problem *broken_method_constraint(Frontend *frontend, const Method *method) {
    const MethodDefinition *definition = method_definition(method);
    if (!definition || !method->arguments.count || (method->owner->flags & TYPE_IS_OPEN)) return NULL;
    const char *fault =
        find_violation(definition->owner->assembly, definition->token, &method->arguments, method_scope(method));
    return fault ? new_problem(frontend, false, "%s cannot be called: %s", method_name(frontend->arena, method), fault)
                 : NULL;
}
